from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.utils import timezone

from care.models.site import between

SILENT_AFTER = timedelta(seconds=12)  # six heartbeats


class Camera(models.Model):
    name = models.CharField(max_length=80, unique=True)
    room = models.CharField(max_length=80, help_text="As carers call it. Cameras that see one place share a room.")
    uuid = models.UUIDField(default=uuid4)  # the part of a token that outlives it
    token_hash = models.CharField(max_length=64, unique=True)
    presence_only = models.BooleanField(
        default=False, help_text="It tells that someone is there, but measures and names nobody."
    )
    colour_pictures = models.BooleanField(default=False)
    masks = models.JSONField(default=list, blank=True)
    simulated = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)  # taken down; its sightings stay

    # From the latest heartbeat.
    heard_at = models.DateTimeField(null=True, blank=True)
    watched_at = models.DateTimeField(null=True, blank=True)  # the latest with no fault
    reported_fault = models.CharField(max_length=300, blank=True)
    fps = models.FloatField(default=0)
    floor = models.JSONField(null=True, blank=True)
    view = models.JSONField(null=True, blank=True)  # as in capture.messages.View
    surroundings = models.JSONField(null=True, blank=True)  # as in analysis.surroundings.Scan

    class Meta:
        ordering = ["room", "name"]

    def __str__(self) -> str:
        return self.name

    @property
    def fault(self) -> str:
        """Why this camera is not watching. Empty if it is."""
        if self.heard_at is None:
            return "The camera has not connected yet."
        silent = abs(timezone.now() - self.heard_at) > SILENT_AFTER
        return "The camera is not connected." if silent else self.reported_fault


class Boot(models.Model):
    """One run of a camera's daemon."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="boots")
    uuid = models.UUIDField()
    clock_offset_s = models.FloatField()  # the server's Unix time less the box's monotonic time
    heard_at = models.DateTimeField(default=timezone.now)
    dropped = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["camera", "uuid"], name="one_boot")]

    def __str__(self) -> str:
        return str(self.uuid)


class Gap(models.Model):
    """A time for which a camera was not watching."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="gaps")
    since = models.DateTimeField()
    until = models.DateTimeField(db_index=True)
    reason = models.CharField(max_length=300)

    def __str__(self) -> str:
        return f"gap {self.pk}"


class Door(models.Model):
    class ForAnyone(models.TextChoices):
        NEVER = "never", "Only if it might be a resident who must not leave alone"
        NIGHT = "night", "For anyone from 20:00 to 08:00"
        ALWAYS = "always", "For anyone, always"

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="doors")
    name = models.CharField(max_length=80, help_text="As it ends “Someone left by …”, such as “the front door”.")
    threshold = models.JSONField()  # two spots on the floor, as in capture.messages.Door
    # The camera's, when it was drawn.
    floor = models.JSONField(null=True)
    surroundings = models.JSONField(null=True)
    for_anyone = models.CharField("alert", max_length=10, choices=ForAnyone, default=ForAnyone.NEVER)
    garden_minutes = models.PositiveIntegerField(
        "minutes allowed in the garden",
        null=True,
        blank=True,
        validators=between(1, 240),
        help_text="Only for a door to a closed garden: going out then starts a timer. Leave it empty for any other.",
    )
    tested_at = models.DateTimeField(null=True)  # when a walk through it first raised an alert
    snoozed_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def garden_time(self) -> timedelta | None:
        """None if it leads outside."""
        return timedelta(minutes=self.garden_minutes) if self.garden_minutes else None

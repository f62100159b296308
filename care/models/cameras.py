from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone

from care.models.site import between, recent

SILENT_AFTER = timedelta(seconds=12)  # six heartbeats
NOT_CONNECTED = "The camera is not connected."


class Camera(models.Model):
    name = models.CharField(max_length=80)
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
    heard_from = models.UUIDField(null=True, blank=True)  # the boot
    heard_under = models.CharField(max_length=64, blank=True, default="", db_default="")  # the token's hash
    stalled = models.BooleanField(default=False, db_default=False)  # its box has events that nobody takes
    old_box = models.BooleanField(default=False, db_default=False)  # it cannot say whether a doorway is in sight
    reported_fault = models.CharField(max_length=300, blank=True)
    fps = models.FloatField(default=0)
    floor = models.JSONField(null=True, blank=True)
    view = models.JSONField(null=True, blank=True)  # as in capture.messages.View
    surroundings = models.JSONField(null=True, blank=True)  # as in analysis.surroundings.Scan

    class Meta:
        ordering = ["room", "name"]
        constraints = [models.UniqueConstraint(fields=["name"], condition=Q(retired=False), name="one_camera_a_name")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        """A room keeps the spelling that it has, so that "front hall" and "Front hall" are one."""
        self.name, self.room = " ".join(self.name.split()), " ".join(self.room.split())
        for other in Camera.objects.filter(retired=False).exclude(pk=self.pk):
            if other.name == self.name:
                raise ValidationError({"name": f"There is already a camera called “{other}”."})
            if other.room.casefold() == self.room.casefold():
                self.room = other.room

    @property
    def fault(self) -> str:
        """Why this camera is not watching. Empty if it is."""
        if self.heard_at is None:
            return "The camera has not connected yet."
        if self.heard_under not in ("", self.token_hash):
            return "It was given a new command, so the old one no longer works. Run the new one on its box."
        return self.reported_fault if recent(self.heard_at, SILENT_AFTER) else NOT_CONNECTED


class Boot(models.Model):
    """One run of a camera's daemon."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="boots")
    uuid = models.UUIDField()
    clock_offset_s = models.FloatField()  # the server's Unix time less the box's monotonic time
    heard_at = models.DateTimeField(default=timezone.now)
    # As in capture.messages.Heartbeat.
    dropped = models.BigIntegerField(default=0)
    damaged = models.BigIntegerField(default=0, db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["camera", "uuid"], name="one_boot")]

    def __str__(self) -> str:
        return str(self.uuid)


class Gap(models.Model):
    """A time for which a camera was not watching."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="gaps")
    # As they were then.
    camera_name = models.CharField(max_length=80)
    room = models.CharField(max_length=80)
    since = models.DateTimeField()
    until = models.DateTimeField(db_index=True)
    reason = models.CharField(max_length=300)

    def __str__(self) -> str:
        return f"gap {self.pk}"

    def save(self, *arguments: Any, **options: Any) -> None:
        self.camera_name, self.room = self.camera_name or self.camera.name, self.room or self.camera.room
        super().save(*arguments, **options)

    @property
    def where(self) -> str:
        return self.room if self.camera_name == self.room else f"{self.room} ({self.camera_name})"


class DoorManager(models.Manager["Door"]):
    def get_queryset(self) -> models.QuerySet["Door"]:
        return super().get_queryset().filter(retired=False)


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
    changed_at = models.DateTimeField(null=True)  # when it was drawn, flipped or masked; no earlier walk tests it
    tested_at = models.DateTimeField(null=True)  # when someone, by their own word, walked out and raised an alert
    snoozed_until = models.DateTimeField(null=True)
    retired = models.BooleanField(default=False, db_default=False)  # only past passages still lead to it

    objects = DoorManager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def garden_time(self) -> timedelta | None:
        """None if it leads outside."""
        return timedelta(minutes=self.garden_minutes) if self.garden_minutes else None

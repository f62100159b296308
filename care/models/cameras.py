from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.utils import timezone

SILENT_AFTER = timedelta(seconds=12)  # six heartbeats


class Camera(models.Model):
    name = models.CharField(max_length=80, unique=True)
    room = models.CharField(max_length=80)
    uuid = models.UUIDField(default=uuid4)  # the part of a token that outlives it
    token_hash = models.CharField(max_length=64, unique=True)
    colour_pictures = models.BooleanField(default=False)
    masks = models.JSONField(default=list, blank=True)
    simulated = models.BooleanField(default=False)

    # From the latest heartbeat.
    heard_at = models.DateTimeField(null=True, blank=True)
    reported_fault = models.CharField(max_length=300, blank=True)
    fps = models.FloatField(default=0)
    floor = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["room", "name"]

    def __str__(self) -> str:
        return self.name

    @property
    def fault(self) -> str:
        """Why this camera is not watching. Empty if it is."""
        if self.heard_at is None:
            return "The camera has not connected yet."
        return (
            "The camera is not connected."
            if abs(timezone.now() - self.heard_at) > SILENT_AFTER
            else self.reported_fault
        )


class Boot(models.Model):
    """One run of a camera's daemon."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="boots")
    uuid = models.UUIDField()
    clock_offset_s = models.FloatField()  # the server's Unix time less the box's monotonic time
    heard_at = models.DateTimeField(default=timezone.now)
    moves = models.BigIntegerField(default=0)
    dropped = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["camera", "uuid"], name="one_boot")]

    def __str__(self) -> str:
        return str(self.uuid)


class Exit(models.Model):
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="exits")
    name = models.CharField(max_length=80)
    threshold = models.JSONField()  # two spots on the floor, as in capture.messages.Exit

    def __str__(self) -> str:
        return self.name

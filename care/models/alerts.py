from django.db import models

from care.models.cameras import Exit
from care.models.people import User
from care.models.tracks import Track


class Alert(models.Model):
    """Someone has left by an exit."""

    # The key of the crossing, so that a repeat raises no second alert.
    boot = models.UUIDField()
    sequence = models.BigIntegerField()
    track = models.ForeignKey(Track, models.CASCADE, related_name="alerts")
    exit = models.ForeignKey(Exit, models.SET_NULL, null=True)
    alone = models.BooleanField()
    at = models.DateTimeField()
    received_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True)
    resolved_by = models.ForeignKey(User, models.SET_NULL, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["boot", "sequence"], name="one_alert")]
        indexes = [models.Index(fields=["at"], name="open_alerts", condition=models.Q(resolved_at=None))]

    def __str__(self) -> str:
        return f"alert {self.pk}"

    @property
    def late(self) -> bool:
        return (self.received_at - self.at).total_seconds() > 15

from django.db import models

from care.models.alerts import Alert
from care.models.cameras import Door
from care.models.tracks import Track


class ThisTransaction(models.Func):
    template = "pg_current_xact_id()::text::bigint"
    output_field = models.BigIntegerField()
    allowed_default = True


class Passage(models.Model):
    """Someone going through a door. People who leave together share an alert."""

    class Way(models.TextChoices):
        IN = "in"
        OUT = "out"

    # The message's key, so that a repeat changes nothing.
    boot = models.UUIDField()
    sequence = models.BigIntegerField()
    track = models.ForeignKey(Track, models.CASCADE, related_name="passages")
    door = models.ForeignKey(Door, models.SET_NULL, null=True, related_name="passages")
    way = models.CharField(max_length=3, choices=Way, default=Way.OUT)
    at = models.DateTimeField(db_index=True)
    alone = models.BooleanField(default=True)  # false if this one track may have been two people
    garden = models.BooleanField(default=False)  # a closed garden is part of the home, so the register ignores it
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="passages")
    listed_in = models.BigIntegerField(db_default=ThisTransaction(), db_index=True)  # as a track's

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "boot", "sequence"], name="one_passage")]

    def __str__(self) -> str:
        return f"passage {self.pk}"

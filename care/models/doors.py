from django.db import models

from care.models.access import ApiToken
from care.models.alerts import Alert
from care.models.cameras import Door
from care.models.people import Resident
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
    door_name = models.CharField(max_length=80, db_default="")  # as it was then
    way = models.CharField(max_length=3, choices=Way, default=Way.OUT)
    at = models.DateTimeField(db_index=True)
    alone = models.BooleanField(default=True)  # false if this one track may have been two people
    garden = models.BooleanField(default=False)  # a closed garden is part of the home, so the register ignores it
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="passages")
    quiet = models.BooleanField(default=False, db_default=False)  # the exit rule found no reason to ring for it
    mistaken = models.BooleanField(default=False, db_default=False)  # "nobody left"; the register still counts it
    may_be = models.JSONField(null=True)  # of an arrival: the residents to ask a carer about; null until it is weighed
    listed_in = models.BigIntegerField(db_default=ThisTransaction(), db_index=True)  # as a track's

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "boot", "sequence"], name="one_passage")]

    def __str__(self) -> str:
        return f"passage {self.pk}"


class Opening(models.Model):
    """A keypad or a fob has let someone through a door."""

    door = models.ForeignKey(Door, models.CASCADE, related_name="openings")
    keypad = models.ForeignKey(ApiToken, models.SET_NULL, null=True, related_name="openings")  # null once revoked
    at = models.DateTimeField(db_index=True)
    passage = models.OneToOneField(Passage, models.SET_NULL, null=True, related_name="+")  # which has used it up

    def __str__(self) -> str:
        return f"opening {self.pk}"


class Lingering(models.Model):
    """Someone staying close to a door, on the inside."""

    # The message's key, so that a repeat changes nothing.
    boot = models.UUIDField()
    sequence = models.BigIntegerField()
    track = models.ForeignKey(Track, models.CASCADE, related_name="lingerings", db_index=False)
    door = models.ForeignKey(Door, models.CASCADE, related_name="lingerings")
    door_name = models.CharField(max_length=80, db_default="")  # as it was then
    at = models.DateTimeField(db_index=True)
    # Set once the track is named as someone who must not leave alone.
    resident = models.ForeignKey(Resident, models.CASCADE, null=True, related_name="lingerings")
    begins_episode = models.BooleanField(default=False)  # only such a one is shown, and chimes

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "boot", "sequence"], name="one_lingering")]

    def __str__(self) -> str:
        return f"lingering {self.pk}"

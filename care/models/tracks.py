from datetime import timedelta

from django.db import models
from django.utils import timezone

from analysis.certainty import Certainty as Word
from care.models.cameras import Camera
from care.models.people import Resident, User

IN_VIEW_FOR = timedelta(seconds=10)  # after the last news of a track whose end never came


class Track(models.Model):
    """One person's unbroken stay in one camera's view. Pages call it a sighting."""

    class Certainty(models.TextChoices):
        CONFIRMED = Word.CONFIRMED.value, "Confirmed"
        PROBABLY = Word.PROBABLY.value, "Probably"
        MIGHT_BE = Word.MIGHT_BE.value, "Might be"
        UNIDENTIFIED = Word.UNIDENTIFIED.value, "Unidentified"

    id = models.UUIDField(primary_key=True)
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="tracks", db_index=False)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    ended = models.BooleanField(default=False)

    certainty = models.CharField(max_length=12, choices=Certainty, default=Certainty.UNIDENTIFIED)
    resident = models.ForeignKey(Resident, models.SET_NULL, null=True, related_name="tracks", db_index=False)
    confirmed_by = models.ForeignKey(User, models.SET_NULL, null=True, db_index=False)
    ranking = models.JSONField(default=list)  # the best few [resident id, score]
    similar = models.JSONField(default=list)  # the best few [track id, score]
    denied = models.JSONField(default=list)  # the ids of residents whom a carer has said it is not
    # As in analysis.method.Verdict.
    evidence = models.JSONField(default=dict)
    claim = models.JSONField(default=dict)
    teaches = models.BooleanField(default=False)
    ruled_out = models.BooleanField(default=False)
    needs_judging = models.BooleanField(default=False)  # a carer's word has changed it

    silhouette = models.BinaryField(null=True)  # PNG, of the best look
    best_look = models.BigIntegerField(null=True)  # its sequence number
    erased = models.BooleanField(default=False)  # no look may be stored for it again

    # Its entry in the template list.
    template = models.BinaryField(null=True)
    template_rows = models.PositiveIntegerField(default=0)
    template_version = models.CharField(max_length=60, blank=True)
    template_at = models.DateTimeField(null=True)  # when anything that other workers copy last changed

    class Meta:
        indexes = [
            models.Index(fields=["-started_at", "-id"], name="track_history"),
            models.Index(fields=["camera", "-started_at"], name="track_by_camera"),
            models.Index(fields=["resident", "-seen_at"], name="track_by_resident"),
            models.Index(fields=["template_at"], name="template_list", condition=models.Q(template_at__isnull=False)),
            models.Index(fields=["id"], name="to_judge", condition=models.Q(needs_judging=True)),
        ]

    def __str__(self) -> str:
        return self.id.hex[:4].upper()

    @property
    def in_view(self) -> bool:
        return not self.ended and timezone.now() - self.seen_at < IN_VIEW_FOR


class Position(models.Model):
    pk = models.CompositePrimaryKey("track", "sequence")
    track = models.ForeignKey(Track, models.CASCADE, related_name="positions", db_index=False)
    sequence = models.BigIntegerField()
    at = models.DateTimeField(db_index=True)
    across_m = models.FloatField()
    ahead_m = models.FloatField()

    def __str__(self) -> str:
        return f"position {self.sequence}"


class Look(models.Model):
    track = models.ForeignKey(Track, models.CASCADE, related_name="looks", db_index=False)
    sequence = models.BigIntegerField()
    at = models.DateTimeField(db_index=True)
    packed = models.BinaryField()  # capture.messages.PackedLook, without colour
    merit = models.FloatField()  # as a picture: larger and less faulty is better
    silhouette = models.BinaryField()  # PNG
    photo = models.BinaryField(null=True)  # PNG, only from a camera with colour pictures on
    version = models.CharField(max_length=60)
    descriptor = models.BinaryField(null=True)  # little-endian float32; null if the method cannot use the look
    enrols = models.BooleanField()  # fit for a resident's template

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "sequence"], name="one_look")]

    def __str__(self) -> str:
        return f"look {self.sequence}"

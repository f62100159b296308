from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from analysis.certainty import Certainty as Word
from care.models.access import User
from care.models.cameras import Camera
from care.models.people import Resident

IN_VIEW_FOR = timedelta(seconds=10)  # after the last news of a track whose end never came


class TrackManager(models.Manager["Track"]):
    def light(self) -> models.QuerySet["Track"]:
        return self.defer("template", "silhouette")

    def shown(self) -> models.QuerySet["Track"]:
        """Those that belong in the history."""
        return self.light().filter(hidden=False)


class Track(models.Model):
    """One person's unbroken stay in one camera's view, or a carer's "seen just now". Pages call it a sighting."""

    class Certainty(models.TextChoices):
        CONFIRMED = Word.CONFIRMED.value, "Confirmed"
        PROBABLY = Word.PROBABLY.value, "Probably"
        MIGHT_BE = Word.MIGHT_BE.value, "Might be"
        UNIDENTIFIED = Word.UNIDENTIFIED.value, "Unidentified"

    id = models.UUIDField(primary_key=True)
    camera = models.ForeignKey(Camera, models.CASCADE, null=True, related_name="tracks", db_index=False)
    room = models.CharField(max_length=80)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    ended = models.BooleanField(default=False)

    certainty = models.CharField(max_length=12, choices=Certainty, default=Certainty.UNIDENTIFIED)
    resident = models.ForeignKey(Resident, models.SET_NULL, null=True, related_name="tracks", db_index=False)
    ranking = models.JSONField(default=list)  # the best few [resident id, score]
    similar = models.JSONField(default=list)  # the best few [track id, score]
    hidden = models.BooleanField(default=False)  # of staff, or of someone erased
    # As in analysis.method.Verdict.
    occupant = models.BigIntegerField(null=True)
    evidence = models.JSONField(default=dict)
    claim = models.JSONField(default=dict)
    teaches = models.BooleanField(default=False)
    ruled_out = models.BooleanField(default=False)

    # A carer's word.
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, db_index=False)
    denied = models.JSONField(default=list)  # the ids of residents whom it is not
    visitor = models.BooleanField(default=False)
    word_on_all = models.BooleanField(default=False, db_default=False)  # it holds for its whole occupant
    queried = models.BooleanField(default=False, db_default=False)  # the body contradicts it
    undo = models.JSONField(null=True)  # these fields, before the latest word
    word_revision = models.PositiveIntegerField(default=0, db_default=0)  # so that an old page can be told
    needs_judging = models.BooleanField(default=False)

    # Of its best look.
    best_look = models.BigIntegerField(null=True)  # the sequence number
    silhouette = models.BinaryField(null=True)  # PNG
    top = models.CharField(max_length=10, blank=True)  # colours, in words
    bottom = models.CharField(max_length=10, blank=True)
    in_company = models.BooleanField(default=False)

    posture = models.CharField(max_length=10, blank=True)  # in its latest look
    wheelchair = models.BooleanField(default=False)  # they moved while seated
    erased = models.BooleanField(default=False)  # no look may be stored for it again

    # Its entry in the template list.
    template = models.BinaryField(null=True)
    template_rows = models.PositiveIntegerField(default=0)
    template_version = models.CharField(max_length=60, blank=True)
    listed_in = models.BigIntegerField(null=True)  # the last transaction to change what other workers copy

    objects = TrackManager()

    class Meta:
        indexes = [
            models.Index(fields=["-started_at", "-id"], name="track_history"),
            models.Index(fields=["room", "-started_at"], name="track_by_room"),
            models.Index(fields=["certainty", "-started_at"], name="track_by_certainty"),
            models.Index(fields=["resident", "-started_at"], name="resident_history", condition=~Q(resident=None)),
            models.Index(fields=["resident", "-seen_at"], name="resident_last_seen", condition=~Q(resident=None)),
            models.Index(fields=["seen_at"], name="in_view", condition=Q(ended=False)),
            models.Index(fields=["listed_in"], name="template_list", condition=Q(listed_in__isnull=False)),
            models.Index(fields=["occupant"], name="of_occupant", condition=Q(occupant__isnull=False)),
            models.Index(fields=["id"], name="to_judge", condition=Q(needs_judging=True)),
        ]

    def __str__(self) -> str:
        return self.id.hex[:4].upper()

    @property
    def in_view(self) -> bool:
        return not self.ended and timezone.now() - self.seen_at < IN_VIEW_FOR

    @property
    def blanked(self) -> bool:
        """Of a resident who was erased, or a "seen just now" that was undone."""
        return self.hidden and self.certainty == self.Certainty.UNIDENTIFIED

    @property
    def outfit(self) -> str:
        parts = (f"{word} {part}" for word, part in ((self.top, "top"), (self.bottom, "below")) if word)
        return ", ".join(parts)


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
    merit = models.FloatField()  # as in analysis.look.Look
    silhouette = models.BinaryField()  # PNG
    top = models.CharField(max_length=10, blank=True)
    bottom = models.CharField(max_length=10, blank=True)
    photo = models.BinaryField(null=True)  # PNG, only from a camera with colour pictures on
    posture = models.CharField(max_length=10)
    side = models.CharField(max_length=10)
    moving = models.BooleanField()
    in_company = models.BooleanField()
    crown = models.BinaryField(null=True)  # MessagePack of analysis.calibration.crowns.Crown
    version = models.CharField(max_length=60)
    descriptor = models.BinaryField(null=True)  # as in care.naming.blobs; null if the method cannot use the look
    enrols = models.BooleanField()  # fit for a resident's template

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "sequence"], name="one_look")]

    def __str__(self) -> str:
        return f"look {self.sequence}"

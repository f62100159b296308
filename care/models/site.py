from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.utils import timezone

from analysis.keeping import LOOK_HOURS, STRANGER_MINUTES

PULSE_LIFE = timedelta(seconds=20)
WEB_LIFE = timedelta(seconds=10)  # less than a camera's, or every camera would be blamed first


def between(least: int, most: int) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def recent(moment: datetime | None, life: timedelta) -> bool:
    """One far in the future is no proof either: the clock has been set back."""
    return moment is not None and abs(timezone.now() - moment) < life


class Site(models.Model):
    """One row, for what belongs to the whole home."""

    name = models.CharField("name of the home", max_length=80, blank=True)
    contact = models.CharField(
        "who to escalate to", max_length=120, blank=True, help_text="A name and a telephone number."
    )
    unseen_minutes = models.PositiveIntegerField(
        "alert when a resident is not seen for this many minutes",
        default=360,
        validators=between(5, 2880),
        help_text="Quiet hours do not count. Each resident may have a limit of their own.",
    )
    stranger_minutes = models.PositiveIntegerField(
        "minutes to keep the measurements of people who are not residents",
        default=STRANGER_MINUTES,
        validators=between(1, 1440),
    )
    look_hours = models.PositiveIntegerField(
        "hours to keep the measurements of other sightings", default=LOOK_HOURS, validators=between(1, 72)
    )
    sighting_days = models.PositiveIntegerField(
        "days to keep sightings and alerts", default=30, validators=between(3, 366)
    )
    audit_months = models.PositiveIntegerField("months to keep the audit trail", default=12, validators=between(1, 120))
    heartbeat_url = models.URLField(
        "outside heartbeat address",
        max_length=500,
        blank=True,
        help_text="Fetched every minute while an exit would be seen and told, so that a service can say if that stops.",
    )

    setup_code_hash = models.CharField(max_length=64, blank=True)
    push_key = models.TextField(blank=True)  # PEM; it signs Web Push messages
    pulse_at = models.DateTimeField(null=True)  # when a worker last ran a job from beat
    queue_delay_s = models.FloatField(default=0)  # how long that job had waited
    alarm_at = models.DateTimeField(null=True)  # when the alarm process last went its round
    web_at = models.DateTimeField(null=True)  # when the web process last showed life
    heartbeat_at = models.DateTimeField(null=True)  # when the outside heartbeat was last taken
    gallery_revision = models.UUIDField(default=uuid4)  # workers relearn the residents when it changes
    outfit_metric = models.BinaryField(null=True)  # adapted to this site; null for the shipped one
    calibration = models.BinaryField(null=True)  # MessagePack of analysis.calibration.findings.Calibration

    def __str__(self) -> str:
        return "site"

    @classmethod
    def get(cls) -> "Site":
        return cls.objects.defer("outfit_metric", "calibration").get_or_create(pk=1)[0]

    @classmethod
    def set(cls, **values: object) -> None:
        cls.objects.filter(pk=cls.get().pk).update(**values)

    @classmethod
    def stamp(cls, column: str) -> None:
        """Proof of life. It waits for no other transaction, since the alarm would wait with it."""
        with transaction.atomic():
            free = cls.objects.select_for_update(no_key=True, skip_locked=True).filter(pk=cls.get().pk)
            cls.objects.filter(pk__in=free.values("pk")).update(**{column: timezone.now()})

    @classmethod
    def gallery_changed(cls) -> None:
        cls.set(gallery_revision=uuid4())

    @property
    def working(self) -> bool:
        return recent(self.pulse_at, PULSE_LIFE)

    @property
    def web_working(self) -> bool:
        return recent(self.web_at, WEB_LIFE)

    @property
    def alarm_working(self) -> bool:
        return recent(self.alarm_at, PULSE_LIFE)

    @property
    def look_life(self) -> timedelta:
        return timedelta(hours=self.look_hours)


class Hold(models.Model):
    """Sightings and alerts of this period outlast their usual time, for an incident."""

    reason = models.CharField(max_length=200)
    since = models.DateTimeField("from")
    until = models.DateTimeField("to")

    class Meta:
        ordering = ["-since"]

    def __str__(self) -> str:
        return f"hold {self.pk}"

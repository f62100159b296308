from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

OVERDUE_AFTER = timedelta(hours=3)
SHOWN_FOR = timedelta(days=1)


class ErasureManager(models.Manager["Erasure"]):
    def unfinished(self) -> models.QuerySet["Erasure"]:
        return self.filter(finished_at=None)

    def overdue(self) -> models.QuerySet["Erasure"]:
        return self.unfinished().filter(~Q(error="") | Q(asked_at__lt=timezone.now() - OVERDUE_AFTER))

    def recent(self) -> models.QuerySet["Erasure"]:
        return self.exclude(finished_at__lt=timezone.now() - SHOWN_FOR)


class Erasure(models.Model):
    """It is finished once what was erased is in none of the database's files."""

    number = models.BigIntegerField(null=True)  # the resident's id, which outlives them; null from the first release
    everything = models.BooleanField()  # or only the measurements
    by = models.CharField(max_length=160)
    asked_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=200, blank=True)  # of the latest attempt

    objects = ErasureManager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        what = "all that was held on" if self.everything else "the measurements of"
        return f"The erasure of {what} {f'resident number {self.number}' if self.number else 'a resident'}"

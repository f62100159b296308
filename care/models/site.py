from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.utils import timezone

PULSE_LIFE = timedelta(seconds=25)


class Site(models.Model):
    """One row, for what belongs to the whole home."""

    pulse_at = models.DateTimeField(null=True)  # when a worker last ran a job from beat
    gallery_revision = models.UUIDField(default=uuid4)  # workers relearn the residents when it changes

    outfit_metric = models.BinaryField(null=True)  # adapted to this site; null for the shipped one

    def __str__(self) -> str:
        return "site"

    @classmethod
    def get(cls) -> "Site":
        return cls.objects.defer("outfit_metric").get_or_create(pk=1)[0]

    @classmethod
    def set(cls, **values: object) -> None:
        cls.objects.filter(pk=cls.get().pk).update(**values)

    @classmethod
    def gallery_changed(cls) -> None:
        cls.set(gallery_revision=uuid4())

    @property
    def working(self) -> bool:
        return self.pulse_at is not None and abs(timezone.now() - self.pulse_at) < PULSE_LIFE

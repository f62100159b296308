from datetime import timedelta

from django.db import models
from django.utils import timezone

ANSWER_LIFE = timedelta(minutes=10)
SUBMISSION_LIFE = timedelta(days=30)


class Submission(models.Model):
    """A form that has been acted on. Only the page that sent it can read its answer, which may show a secret."""

    digest = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    answer = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.digest

    @classmethod
    def forget_old(cls) -> None:
        now = timezone.now()
        cls.objects.filter(at__lt=now - ANSWER_LIFE, answer__isnull=False).update(answer=None)
        cls.objects.filter(at__lt=now - SUBMISSION_LIFE).delete()

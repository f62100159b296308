from django.db import connection, models
from django.utils import timezone

from care.models.access import User
from care.models.people import Resident
from care.models.tracks import Track


class Question(models.Model):
    """An occupant whom carers are asked to name, as in analysis.register.asking. A worker rewrites them each minute."""

    occupant = models.BigIntegerField(primary_key=True)
    place = models.PositiveIntegerField()  # the one whose answer is worth most comes first
    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    likeliest = models.JSONField(default=list)  # residents' ids
    doubts = models.JSONField(default=dict)  # [why, against whom], by a resident's id
    checks = models.ForeignKey(Resident, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["place"]

    def __str__(self) -> str:
        return f"question {self.place}"

    @staticmethod
    def take_turn() -> None:
        """Until this transaction ends, nobody else answers one or rewrites them."""
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('questions'))")


class Answer(models.Model):
    """A carer's, to a question. It lasts a day, or as long as the enrolment that it made or bore out."""

    track = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="answers")
    resident = models.ForeignKey(Resident, models.CASCADE, null=True, related_name="answers")  # null: none, or not sure
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    weighed = models.BooleanField(default=False)  # against the body, by a worker
    bears_out = models.ForeignKey("self", models.SET_NULL, null=True, related_name="seconds")  # another carer's

    def __str__(self) -> str:
        return f"answer {self.pk}"

from django.db import models
from django.db.models import Q

from care.models.doors import Passage
from care.models.people import Resident
from care.models.tracks import Track


class OutingManager(models.Manager["Outing"]):
    def open(self) -> models.QuerySet["Outing"]:
        return self.filter(ended_at=None)


class Outing(models.Model):
    """A resident signed out. It lasts until a carer ends it, however late they are."""

    resident = models.ForeignKey(Resident, models.CASCADE, related_name="outings")
    companion = models.CharField(max_length=120, blank=True)
    place = models.CharField(max_length=120, blank=True)
    signed_out_at = models.DateTimeField()
    leave_by = models.DateTimeField()  # a later exit rings
    due_at = models.DateTimeField()
    left_at = models.DateTimeField(null=True)  # null if they were not seen to go
    ended_at = models.DateTimeField(null=True)

    # The two passages that it covers.
    passage = models.OneToOneField(Passage, models.SET_NULL, null=True, related_name="outing")
    companion_passage = models.OneToOneField(Passage, models.SET_NULL, null=True, related_name="+")

    # "Are they back?"
    asked_at = models.DateTimeField(null=True)  # null unless it awaits an answer
    seen_in = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="+")  # why it is asked
    still_out_at = models.DateTimeField(null=True)  # when a carer last said so

    objects = OutingManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["resident"], condition=Q(ended_at=None), name="one_open_outing")]

    def __str__(self) -> str:
        return f"outing {self.pk}"

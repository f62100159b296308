from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from care.models.access import User
from care.models.cameras import Door
from care.models.people import Resident

REPEAT_UNCLAIMED = timedelta(seconds=60)
ESCALATE_AFTER = timedelta(minutes=3)
REPEAT_CLAIMED = timedelta(minutes=5)
REPEAT_MISSING = timedelta(hours=1)  # a search takes hours, and must not drown other alerts
LATE = timedelta(seconds=30)  # a box may wait 20 s to be sure that someone hidden at a door has gone


class AlertManager(models.Manager["Alert"]):
    def raised(self) -> models.QuerySet["Alert"]:
        return self.filter(cancelled=False, raised_at__lte=timezone.now())

    def pending(self) -> models.QuerySet["Alert"]:
        return self.filter(cancelled=False, resolved_at=None, raised_at__gt=timezone.now())

    def lasting(self, kind: str) -> models.QuerySet["Alert"]:
        """Those whose cause is still there, resolved or not."""
        return self.exclude(cause="").filter(kind=kind)

    def open(self) -> models.QuerySet["Alert"]:
        return self.raised().filter(resolved_at=None)


class Alert(models.Model):
    class Kind(models.TextChoices):
        EXIT = "exit"
        ALONE = "alone", "Out alone"
        GARDEN = "garden"
        OVERDUE = "overdue", "Late back"
        MISSING = "missing"
        UNSEEN = "unseen", "Not seen"
        FAULT = "fault", "System fault"

    class Outcome(models.TextChoices):
        SAFE = "safe", "They are safe"
        BROUGHT_BACK = "brought_back", "They were brought back"
        WENT_OUT = "went_out", "They went out with someone"
        ACCOMPANIED = "accompanied", "Someone is with them"
        MAY_LEAVE = "may_leave", "They may leave alone"
        MISSING = "missing", "They are missing"
        BACK = "back", "They are back"
        EXTENDED = "extended", "They are staying out longer"
        NOT_A_RESIDENT = "not_a_resident", "It was not a resident"
        NOBODY = "nobody", "Nobody left"
        TEST_WALK = "test_walk", "It was a test walk"
        REPORTED = "reported", "It has been reported"
        SEEN = "seen", "They were seen again"
        CLEARED = "cleared", "The fault cleared"

    kind = models.CharField(max_length=10, choices=Kind)
    at = models.DateTimeField()  # when it happened
    raised_at = models.DateTimeField()  # until then it is pending, and a worker may cancel it
    cancelled = models.BooleanField(default=False)
    door = models.ForeignKey(Door, models.SET_NULL, null=True)
    # Whom it is about. At a door that is known only once a carer has said.
    resident = models.ForeignKey(Resident, models.CASCADE, null=True, related_name="alerts")
    outing = models.ForeignKey("Outing", models.SET_NULL, null=True, related_name="alerts")  # overdue, or begun alone
    seen_in = models.ForeignKey("Track", models.SET_NULL, null=True, related_name="+")  # whose name ended a timer
    subject = models.CharField(max_length=500)  # the door's name, or the fault in words
    cause = models.CharField(max_length=60, blank=True)  # set while it lasts, so it makes one alert
    harmless = models.BooleanField(default=False)  # it fired only because its door fires for anyone
    part_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # see care.alerts.parts

    claimed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    claimed_at = models.DateTimeField(null=True)
    snoozed_until = models.DateTimeField(null=True)
    snoozed_for = models.CharField(max_length=40, blank=True, db_default="")  # the resident or door snoozed with it
    roused_at = models.DateTimeField(null=True)  # it sounds afresh from then
    escalated_at = models.DateTimeField(null=True)
    resolved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    resolved_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    note = models.TextField(max_length=1000, blank=True)

    announced = models.CharField(max_length=40, blank=True)  # the last `ring` that was sent out
    escalation_announced = models.BooleanField(default=False)
    claim_announced = models.BooleanField(default=False, db_default=False)
    finished = models.BooleanField(default=False)  # nothing more will be sent

    objects = AlertManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cause"], condition=~Q(cause=""), name="one_alert_a_cause")]
        indexes = [
            models.Index(fields=["-at"], name="alert_history"),
            models.Index(fields=["at"], name="open_alerts", condition=Q(resolved_at=None, cancelled=False)),
            models.Index(fields=["raised_at"], name="to_announce", condition=Q(finished=False)),
        ]

    def __str__(self) -> str:
        return f"alert {self.pk}"

    @property
    def whole_id(self) -> int:
        """The alert under which its messages were sent."""
        return self.part_of_id or self.pk

    @property
    def at_a_door(self) -> bool:
        return self.kind in (self.Kind.EXIT, self.Kind.GARDEN)

    @property
    def late(self) -> bool:
        return self.kind == self.Kind.EXIT and self.raised_at - self.at > LATE

    @property
    def snoozed(self) -> bool:
        return bool(self.snoozed_until and self.snoozed_until > timezone.now())

    @property
    def ring(self) -> str:
        """It changes each time that the alert should sound, and is empty while it should not.

        It follows from the clock alone, so a page sounds on time with every other process dead.
        """
        if self.resolved_at or self.snoozed:
            return ""
        since, state, every = self.raised_at, "unclaimed", REPEAT_UNCLAIMED
        if self.claimed_at:
            since, state = self.claimed_at, "claimed"
            every = REPEAT_MISSING if self.kind == self.Kind.MISSING else REPEAT_CLAIMED
        if self.roused_at and self.roused_at > since:
            since, state = self.roused_at, f"roused {self.roused_at.timestamp():.3f}"
        repeats = (timezone.now() - since) // every
        return "" if state == "claimed" and repeats < 1 else f"{state} {repeats}"

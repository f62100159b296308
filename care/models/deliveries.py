import secrets
from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils import timezone

from care.models.access import User
from care.models.alerts import Alert
from care.models.doors import Lingering

DESK_SILENT_AFTER = timedelta(seconds=75)
ACKNOWLEDGE_WITHIN = timedelta(seconds=60)
OVERDUE_AFTER = timedelta(seconds=30)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


class Channel(models.Model):
    """A way out of the building for alerts, other than a carer's own device."""

    class Kind(models.TextChoices):
        APPRISE = "apprise", "E-mail, ntfy or another service, through Apprise"
        WEBHOOK = "webhook", "Signed webhook"
        MQTT = "mqtt", "MQTT"

    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.APPRISE)
    url = models.CharField("address", max_length=1000)  # it may hold a password
    secret = models.CharField(max_length=64, default=new_secret)  # signs a webhook
    escalation = models.BooleanField(
        "only for escalation", default=False, help_text="It reaches the contact when nobody has claimed an alert."
    )
    chime = models.BooleanField(
        "also for a chime",
        default=False,
        db_default=False,
        help_text="A webhook or MQTT is then also told when a resident lingers at a door.",
    )
    error = models.CharField(max_length=200, blank=True)  # of the latest attempt
    failing_since = models.DateTimeField(null=True, blank=True)
    worked_at = models.DateTimeField(null=True, blank=True)  # null until a message has reached this address

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Device(models.Model):
    """A browser that can ring: a phone through Web Push, or the desk's open page."""

    key = models.UUIDField(unique=True)  # kept in the browser's session
    user = models.ForeignKey(User, models.CASCADE, related_name="devices")
    subscription = models.JSONField(null=True)  # null for a desk
    on_duty_until = models.DateTimeField(null=True)
    reached_at = models.DateTimeField(null=True)
    heard = models.BooleanField(default=False, db_default=False)  # a muted phone shows a message too
    unanswered_since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.user}'s {'phone' if self.subscription else 'desk'}"

    @property
    def on_duty(self) -> bool:
        return bool(self.on_duty_until and self.on_duty_until > timezone.now())

    @property
    def reachable(self) -> bool:
        if not (self.on_duty and self.reached_at):
            return False
        if self.subscription is None:
            return timezone.now() - self.reached_at < DESK_SILENT_AFTER
        return self.heard and self.answering

    @property
    def answering(self) -> bool:
        """Whether a phone shows what it is sent."""
        waited = timezone.now() - self.unanswered_since if self.unanswered_since else timedelta()
        return self.reached_at is not None and waited < ACKNOWLEDGE_WITHIN


class DeliveryManager(models.Manager["Delivery"]):
    def waiting(self) -> models.QuerySet["Delivery"]:
        return self.filter(try_at__isnull=False)


class Delivery(models.Model):
    """One message to one channel or phone. It holds no resident's name: the words are found when it is sent."""

    class Event(models.TextChoices):
        TEST = "test"
        RAISED = "raised"
        REPEATED = "repeated"
        ESCALATED = "escalated"
        CLAIMED = "claimed"  # only phones get it
        RESOLVED = "resolved"
        LINGERING = "lingering"

    QUIET = (Event.CLAIMED, Event.RESOLVED)  # on a phone

    key = models.UUIDField(default=uuid4, unique=True)  # a phone acknowledges with it
    event = models.CharField(max_length=10, choices=Event)
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="deliveries")
    lingering = models.ForeignKey(Lingering, models.CASCADE, null=True, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.SET_NULL, null=True, related_name="deliveries")
    device = models.ForeignKey(Device, models.SET_NULL, null=True, related_name="deliveries")
    # As they were then, whatever is renamed or removed later.
    to = models.CharField(max_length=200, db_default="")
    to_contact = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    try_at = models.DateTimeField(null=True, default=timezone.now)  # null once it needs no more attempts
    attempts = models.PositiveIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)
    sent_at = models.DateTimeField(null=True)
    delivered_at = models.DateTimeField(null=True)  # for a phone, only once it has acknowledged

    objects = DeliveryManager()

    class Meta:
        indexes = [models.Index(fields=["try_at"], name="to_deliver", condition=Q(try_at__isnull=False))]

    def __str__(self) -> str:
        return f"delivery {self.pk}"

    @classmethod
    def of(cls, event: Event, to: Channel | Device, **about: Alert | Lingering) -> "Delivery":
        if isinstance(to, Device):
            return cls(event=event, device=to, to=str(to), **about)
        return cls(event=event, channel=to, to=str(to), to_contact=to.escalation, **about)

    @property
    def recipient(self) -> Channel | Device | None:
        return self.channel or self.device

    @property
    def state(self) -> str:
        if self.delivered_at:
            return "Delivered"
        if self.sent_at:
            return "Sent, but the phone has not acknowledged it"
        if self.error:
            return f"Failed: {self.error}" + (" Trying again." if self.try_at else "")
        if not self.try_at:
            return "Not sent"
        return "Waiting" if timezone.now() - self.created_at < OVERDUE_AFTER else "Failed: it is overdue."

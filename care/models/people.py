from datetime import time

from django.db import models
from django.utils import timezone

from care.models.site import between


class PeopleManager(models.Manager["Resident"]):
    def get_queryset(self) -> models.QuerySet["Resident"]:
        return super().get_queryset().defer("photograph")


class Resident(models.Model):
    """Anyone who can be enrolled, so also a member of staff. A guest is kept as one of the staff."""

    class Basis(models.TextChoices):
        CONSENT = "consent", "Their own consent"
        ATTORNEY = "attorney", "Consent of an attorney or deputy"
        BEST_INTERESTS = "best_interests", "A recorded best-interests decision"

    class Guest(models.TextChoices):
        VISITOR = "visitor", "Regular visitor"
        AGENCY = "agency", "Agency staff"

    name = models.CharField(max_length=120)
    room = models.CharField("bedroom", max_length=40, blank=True)
    staff = models.BooleanField(
        "member of staff", default=False, help_text="They raise no exit alert, and no history is kept of them."
    )
    guest = models.CharField("they are", max_length=10, choices=Guest, blank=True, default="", db_default="")
    ends_on = models.DateField(
        "end date", null=True, blank=True, help_text="After this day their measurements are erased."
    )
    simulated = models.BooleanField(default=False)
    may_leave_alone = models.BooleanField(default=False, help_text="No alert if it can only be them who left.")
    cannot_walk = models.BooleanField(default=False, help_text="Someone who walks out is then never taken for them.")
    photograph = models.BinaryField(null=True)  # JPEG, uploaded for the missing-person sheet

    unseen_minutes = models.PositiveIntegerField(
        "alert when not seen for this many minutes",
        null=True,
        blank=True,
        validators=between(5, 2880),
        help_text="Leave empty for the home's usual limit.",
    )
    quiet_from = models.TimeField("quiet hours start", default=time(20))
    quiet_until = models.TimeField("quiet hours end", default=time(8))
    snoozed_until = models.DateTimeField(null=True, blank=True)
    added_at = models.DateTimeField(null=True, default=timezone.now)  # null if that was before it was recorded
    expected_since = models.DateTimeField(default=timezone.now)  # time unseen is counted from here at the earliest

    # The authority to hold their biometric data. It is blank once withdrawn.
    basis = models.CharField("authority", max_length=20, choices=Basis, blank=True)
    given_by = models.CharField(max_length=120, blank=True)
    review_on = models.DateField(null=True, blank=True)

    objects = PeopleManager()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_authority(self) -> bool:
        return bool(self.basis and self.given_by and self.review_on) and not self.ended

    @property
    def ended(self) -> bool:
        return bool(self.ends_on and self.ends_on < timezone.localdate())

    @property
    def role(self) -> str:
        return self.get_guest_display() or ("Staff" if self.staff else "Resident")

    @property
    def snoozed(self) -> bool:
        return bool(self.snoozed_until and self.snoozed_until > timezone.now())


class Template(models.Model):
    """One enrolled track of a resident. Its depth looks are kept, so that any method can describe them afresh."""

    resident = models.ForeignKey(Resident, models.CASCADE, related_name="templates")
    source = models.OneToOneField("Track", models.SET_NULL, null=True, related_name="enrolment")
    camera = models.ForeignKey("Camera", models.SET_NULL, null=True, related_name="+")  # null if from a recording
    answer = models.ForeignKey("Answer", models.CASCADE, null=True, related_name="templates")  # if a carer's made it
    learned = models.BooleanField(default=False)  # added by the system, not by a manager
    created_at = models.DateTimeField(auto_now_add=True)
    views = models.JSONField(default=dict)  # how many of the looks show each "posture side"
    height_m = models.FloatField(null=True)  # if they stood
    looks = models.BinaryField()  # a MessagePack list of packed looks, without colour
    crowns = models.BinaryField(null=True)  # likewise of their crowns, once a worker has described them

    def __str__(self) -> str:
        return f"template {self.pk}"


class Description(models.Model):
    """A template's descriptors under one version of one method."""

    template = models.ForeignKey(Template, models.CASCADE, related_name="descriptions")
    version = models.CharField(max_length=60)
    calibration = models.CharField(max_length=16, blank=True, default="", db_default="")  # the stamp of its camera's
    rows = models.PositiveIntegerField()  # 0 if the method can use none of the looks
    descriptors = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["template", "version"], name="one_description")]

    def __str__(self) -> str:
        return self.version


class Upload(models.Model):
    """A recording to enrol from. It waits here for the chores process."""

    resident = models.OneToOneField(Resident, models.CASCADE, related_name="upload")
    at = models.DateTimeField(auto_now=True)
    archive = models.BinaryField(null=True)  # a zip of its depth alone; null once it has been read
    despite_likeness = models.BooleanField(default=False)
    result = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"upload {self.pk}"

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    class Role(models.TextChoices):
        CARER = "carer"
        MANAGER = "manager"

    role = models.CharField(max_length=10, choices=Role, default=Role.CARER)

    @property
    def is_manager(self) -> bool:
        return self.is_superuser or self.role == self.Role.MANAGER


class Resident(models.Model):
    class Basis(models.TextChoices):
        CONSENT = "consent", "The resident's own consent"
        ATTORNEY = "attorney", "Consent of an attorney or deputy"
        BEST_INTERESTS = "best_interests", "A recorded best-interests decision"

    name = models.CharField(max_length=120)
    room = models.CharField("bedroom", max_length=40, blank=True)
    simulated = models.BooleanField(default=False)

    # The authority to hold their biometric data. It is blank once withdrawn.
    basis = models.CharField("authority", max_length=20, choices=Basis, blank=True)
    given_by = models.CharField(max_length=120, blank=True)
    review_on = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_authority(self) -> bool:
        return bool(self.basis and self.given_by and self.review_on)


class Template(models.Model):
    """One enrolled track of a resident. Its depth looks are kept, so that any method can describe them afresh."""

    resident = models.ForeignKey(Resident, models.CASCADE, related_name="templates")
    source = models.OneToOneField("Track", models.SET_NULL, null=True, related_name="enrolment")
    learned = models.BooleanField(default=False)  # added by the system, not by a manager
    created_at = models.DateTimeField(auto_now_add=True)
    looks = models.BinaryField()  # a MessagePack list of packed looks, without colour

    def __str__(self) -> str:
        return f"template {self.pk}"


class Description(models.Model):
    """A template's descriptors under one version of one method."""

    template = models.ForeignKey(Template, models.CASCADE, related_name="descriptions")
    version = models.CharField(max_length=60)
    rows = models.PositiveIntegerField()  # 0 if the method can use none of the looks
    descriptors = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["template", "version"], name="one_description")]

    def __str__(self) -> str:
        return self.version

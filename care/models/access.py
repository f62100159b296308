from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    class Role(models.TextChoices):
        CARER = "carer", "Carer or nurse"
        MANAGER = "manager"
        INSTALLER = "installer"

    role = models.CharField(max_length=10, choices=Role, default=Role.CARER)
    times_disabled = models.PositiveIntegerField(default=0, db_default=0)

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        """Django ends a session when this changes, so enabling a login again does not revive its old ones."""
        of_password: str = super()._get_session_auth_hash(secret)  # type: ignore[misc]
        return f"{of_password}{self.times_disabled or ''}"

    @property
    def is_manager(self) -> bool:
        return self.role == self.Role.MANAGER

    @property
    def sees_residents(self) -> bool:
        return self.role != self.Role.INSTALLER

    @property
    def sets_up_cameras(self) -> bool:
        return self.role != self.Role.CARER


class ApiToken(models.Model):
    """With a door it is a keypad's, which reports openings and reads nothing. Without one it only reads."""

    name = models.CharField("which system it is for", max_length=80, unique=True)
    token_hash = models.CharField(max_length=64, unique=True)
    door = models.ForeignKey("Door", models.CASCADE, null=True, blank=True, related_name="keypads")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class AuditEntry(models.Model):
    """Only `about` and `detail` name a resident, so that an erasure, which clears those, leaves the trail whole."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    who = models.CharField(max_length=160)
    action = models.CharField(max_length=400)
    about = models.CharField(max_length=120, default="", db_default="")  # the resident's name at the time
    detail = models.TextField(default="", db_default="")  # such as old and new values
    resident = models.ForeignKey("Resident", models.SET_NULL, null=True, related_name="audit_entries")

    def __str__(self) -> str:
        return f"audit entry {self.pk}"

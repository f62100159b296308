"""The rows that the demo starts with."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from care.cameras.configuration import issue_token
from care.models import Alert, Camera, Gap, Outing, Resident, Site, Track, User


def prepare_demo(camera_names: Sequence[str], login: str, password: str) -> list[str]:
    """Returns the cameras' tokens. The last run's data is kept only if it had the same cameras."""
    assert settings.DEMO, "this deletes residents"
    if set(Camera.objects.values_list("name", "retired")) != {(name, False) for name in camera_names}:
        forget_what_happened()
        Camera.objects.all().delete()
        Resident.objects.all().delete()
        Site.gallery_changed()
    user = User.objects.get_or_create(username=login, role=User.Role.MANAGER)[0]
    user.set_password(password)
    user.save()
    Camera.objects.update(heard_at=None, watched_at=None)
    Resident.objects.update(expected_since=timezone.now())
    Site.set(stranger_minutes=1440)  # the appearance paper's all-day template list
    known = {camera.name: camera for camera in Camera.objects.all()}
    return [issue_token(known.get(name) or Camera(name=name, room=name, colour_pictures=True)) for name in camera_names]


def forget_what_happened() -> None:
    assert settings.DEMO, "this deletes the history"
    for model in (Alert, Outing, Track, Gap):
        model.objects.all().delete()


def consenting(name: str) -> Resident:
    """Someone in the demo who agrees for themselves. They are not yet saved."""
    name = "".join(filter(str.isprintable, name)).strip()[:120] or "Me"
    resident = Resident.objects.filter(name=name).first() or Resident(name=name)
    resident.basis, resident.given_by = Resident.Basis.CONSENT, name
    resident.review_on = timezone.localdate() + timedelta(days=365)
    return resident

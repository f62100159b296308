"""The rows that the demo starts with."""

from collections.abc import Sequence

from django.conf import settings

from care.cameras import issue_token
from care.models import Camera, Resident, Site, User


def prepare_demo(camera_names: Sequence[str], login: str, password: str) -> list[str]:
    """Returns the cameras' tokens. The last run's data is kept only if it had the same cameras."""
    assert settings.DEMO, "this deletes residents"
    if set(Camera.objects.values_list("name", flat=True)) != set(camera_names):
        Camera.objects.all().delete()
        Resident.objects.all().delete()
        Site.gallery_changed()
    user = User.objects.get_or_create(username=login, role=User.Role.MANAGER)[0]
    user.set_password(password)
    user.save()
    Camera.objects.update(heard_at=None)
    known = {camera.name: camera for camera in Camera.objects.all()}
    return [issue_token(known.get(name) or Camera(name=name, room=name, colour_pictures=True)) for name in camera_names]

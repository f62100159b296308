"""Adapt the outfit metric to this site's cameras, from its own tracks."""

from analysis.default.method import DefaultMethod
from analysis.default.metric import Metric, adapted_to_site, shipped_metric
from analysis.method import Method
from care.models import Site, Track
from care.naming.blobs import from_blob


def use_site_metric(method: Method) -> None:
    if isinstance(method, DefaultMethod):
        stored = Site.objects.values_list("outfit_metric", flat=True).first()
        method.metric = Metric.from_bytes(bytes(stored)) if stored else shipped_metric()


def adapt(method: Method) -> None:
    """It learns only from tracks whose body fits their name, or that a carer has confirmed."""
    if not isinstance(method, DefaultMethod):
        return
    sure = Track.objects.filter(template_version=method.version, teaches=True, occupant__isnull=False)
    rows = sure.order_by("started_at").values_list("occupant", "camera", "template").iterator(200)
    adapted = adapted_to_site((occupant, camera, from_blob(blob or b"", 1)) for occupant, camera, blob in rows)
    blob = adapted.to_bytes() if adapted else None
    if blob or Site.objects.filter(outfit_metric__isnull=False).exists():
        Site.set(outfit_metric=blob)
        Site.gallery_changed()

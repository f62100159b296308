"""Adapt the outfit metric to this site's cameras, from its own tracks."""

from collections import defaultdict

import numpy as np
from django.utils import timezone

from analysis.arrays import Floats
from analysis.default import layout
from analysis.default.method import DefaultMethod
from analysis.default.metric import Metric, adapt_if_better, shipped_metric
from analysis.method import Method
from care.models import Site, Track
from care.naming.blobs import from_blob


def use_site_metric(method: Method) -> None:
    if isinstance(method, DefaultMethod):
        stored = Site.objects.values_list("outfit_metric", flat=True).first()
        method.metric = Metric.from_bytes(bytes(stored)) if stored else shipped_metric()


def adapt(method: Method) -> None:
    """It learns only from names that rest on shape or on a carer's word, so never from its own matches."""
    if not isinstance(method, DefaultMethod):
        return
    tracks = Track.objects.filter(template_version=method.version, claim__independent=True, claim__named=True)
    views: dict[object, dict[int, Floats]] = defaultdict(dict)
    for track in tracks.filter(listed_in__isnull=False).order_by("started_at").defer("silhouette").iterator(200):
        outfit = layout.outfits(from_blob(track.template or b"", 1))[0]
        if outfit.any() and track.camera_id:
            views[track.resident_id, timezone.localdate(track.started_at)][track.camera_id] = outfit
    people = [np.stack(list(cameras.values())) for cameras in views.values() if len(cameras) > 1]
    adapted = adapt_if_better(people)
    blob = adapted.to_bytes() if adapted else None
    if blob or Site.objects.filter(outfit_metric__isnull=False).exists():
        Site.set(outfit_metric=blob)
        Site.gallery_changed()

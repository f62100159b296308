"""Where each resident was last seen."""

from django.db.models import OuterRef, Subquery

from care.models import Resident, Track


def last_sightings() -> list[tuple[Resident, Track | None]]:
    latest = Track.objects.filter(resident=OuterRef("pk")).order_by("-seen_at").values("id")[:1]
    residents = list(Resident.objects.annotate(last_id=Subquery(latest)))
    tracks = Track.objects.select_related("camera").defer("template").in_bulk(r.last_id for r in residents if r.last_id)
    return [(resident, tracks.get(resident.last_id)) for resident in residents]

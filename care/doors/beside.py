"""Who else belongs in the picture of an exit. A pusher and a wheelchair are not always reported together."""

from collections.abc import Collection
from datetime import timedelta
from functools import reduce
from operator import or_

from django.db.models import Q

from care.doors.exits import TOGETHER
from care.models import Passage, Track
from care.records.history import LONGEST_STAY

HIDDEN_FOR = timedelta(seconds=15)  # a wheelchair may be out of sight for the whole of its way to the door


def gone_beside(passages: Collection[Passage]) -> dict[Passage, list[Track]]:
    """For each exit, the others who went out by that door at that moment."""
    near = [Q(door=each.door_id or 0, at__range=(each.at - TOGETHER, each.at + TOGETHER)) for each in passages]
    exits = Passage.objects.filter(reduce(or_, near, Q(pk=None)), way=Passage.Way.OUT, mistaken=False)
    found = list(exits.select_related("track").defer("track__template", "track__silhouette").order_by("pk"))
    return {
        passage: [
            other.track
            for other in found
            if other.door_id == passage.door_id
            and abs(other.at - passage.at) <= TOGETHER
            and other.track != passage.track
        ]
        for passage in passages
    }


def maybe_pushed(passage: Passage) -> list[Track]:
    """If this leaver may be two people: whoever was in a wheelchair there, and dropped out of sight just before."""
    if passage.alone:
        return []
    seated = Track.objects.shown().filter(camera=passage.track.camera_id, wheelchair=True)
    seated = seated.exclude(passages__way=Passage.Way.OUT)
    lost = seated.filter(seen_at__range=(passage.at - HIDDEN_FOR, passage.at + TOGETHER), ended=True)
    return list(lost.filter(started_at__range=(passage.at - LONGEST_STAY, passage.at)).order_by("-seen_at")[:1])

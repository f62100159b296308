"""Where a carer may say that they saw someone. It is a list, since whatever is typed may name another resident."""

from django.db.models import QuerySet

from care.models import Camera, Track

GARDEN = "Garden"
ELSEWHERE = "Somewhere else indoors"
USUAL = ("Their bedroom", "Dining room", "Lounge", "Corridor", "Bathroom", GARDEN)


def places() -> list[str]:
    """A watched room is spelt as its camera has it, so that it stays one room in the history."""
    watched = Camera.objects.filter(retired=False).values_list("room", flat=True)
    return list({place.casefold(): place for place in (*USUAL, *watched, ELSEWHERE)}.values())


def typed() -> QuerySet[Track]:
    """Sightings whose place is not from the list. Version 0.1 let carers type one."""
    return Track.objects.light().filter(camera=None).exclude(room__in=places())

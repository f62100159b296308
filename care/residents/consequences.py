"""What a manager is told before a change to a resident that cannot be undone."""

from django.db.models import Exists, OuterRef, Q
from django.template.defaultfilters import pluralize

from care.models import Alert, Hold, Resident

BACKUPS = "Backups made before now still hold what is erased."


def of_erasing(resident: Resident) -> list[str]:
    return [
        "Their name, details, photograph and measurements are erased.",
        f"So is their history: {_count(resident.tracks.count(), 'sighting')}, "
        f"{_count(resident.outings.count(), 'outing')} and their alerts. Exit alerts stay, without their name.",
        "No alert will be raised on their account again.",
        BACKUPS,
    ]


def of_withdrawing(resident: Resident) -> list[str]:
    unnamed = "Cameras can no longer name them or rule them out, so doors alert for more people."
    return [
        "Their measurements are erased, and so are the pictures of every sighting that may be of them.",
        "Their exits will raise alerts." if resident.staff else unnamed,
        "They stay on the list, with their history. With a new authority they can be enrolled again.",
        BACKUPS,
    ]


def of_making_staff(resident: Resident) -> list[str]:
    return [
        "They leave the board. Once they are enrolled, no door alerts when they go out alone.",
        "They have no not-seen alert.",
        f"No history is kept of staff, so their {_count(resident.tracks.count(), 'sighting')} will be deleted.",
    ]


def at_stake(resident: Resident, erasing: bool) -> list[str]:
    """Reasons to wait. None forbids it, since the law may."""
    theirs = Q(resident=resident) | Q(passages__track__resident=resident)
    alerts = Alert.objects.open().filter(theirs).distinct().order_by("pk")
    lost = "record of them" if erasing else "pictures of them"
    found = [f"The incident hold “{hold.reason}” will lose its {lost}." for hold in _holds(resident)]
    found += [f"They have an open alert: {alert.get_kind_display().lower()}. Resolve it first." for alert in alerts]
    if erasing and resident.outings.filter(ended_at=None).exists():
        found.append("They are signed out. Nobody will be told if they do not come back.")
    return list(dict.fromkeys(found))


def _holds(resident: Resident) -> list[Hold]:
    since, until = OuterRef("since"), OuterRef("until")
    sightings = resident.tracks.filter(seen_at__gte=since, started_at__lte=until)
    alerts = resident.alerts.filter(at__gte=since, at__lte=until)
    outings = resident.outings.filter(Q(ended_at=None) | Q(ended_at__gte=since), signed_out_at__lte=until)
    return list(Hold.objects.filter(Exists(sightings) | Exists(alerts) | Exists(outings)))


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{pluralize(number)}"

"""An outing covers a resident only with a companion. The alarm process checks that, so it needs no worker."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from care.doors.excuses import BESIDE, exits_beside
from care.doors.roll import guarded
from care.doors.turns import in_turn
from care.models import Alert, Outing, Passage

REPORTED_WITHIN = timedelta(seconds=5)  # a box waits to be sure that someone has gone
CHECKED_FOR = timedelta(days=1)  # outlasts a box's or this process's being down, but not a hospital stay


def check_companions() -> bool:
    """Raise an alert for whoever was let out in quiet, and whom nobody has followed. Returns whether it did."""
    now = timezone.now()
    raised = Alert.objects.filter(outing=OuterRef("pk"), kind=Alert.Kind.ALONE)
    let_out = Outing.objects.open().filter(
        ~Exists(raised),
        left_at__range=(now - CHECKED_FOR, now - BESIDE - REPORTED_WITHIN),
        passage__alone=True,
        passage__alert__cancelled=True,
    )
    alone = [each for each in Passage.objects.filter(outing__in=let_out).select_related("outing") if _unescorted(each)]
    if not alone:
        return False
    with in_turn():  # Read afresh, as a carer may just have signed them in.
        found = let_out.filter(passage__in=alone).values_list("pk", "resident", "left_at", "passage__alert__subject")
        for outing, resident, at, door in found:
            about = {"resident_id": resident, "outing_id": outing, "subject": door, "at": at}
            Alert.objects.create(kind=Alert.Kind.ALONE, raised_at=now, **about)
    return True


def _unescorted(passage: Passage) -> bool:
    """Another resident who must not leave alone is no companion."""
    at_risk = guarded(passage.at)
    companions = exits_beside(passage).exclude(track__resident__in=at_risk)
    return passage.outing.resident_id in at_risk and not companions.exists()

"""An installer's walk through a new door. It rings like any exit, since until they say so it may be a resident's."""

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from analysis.errors import UserError
from care import push
from care.alerts.parts import passages_of
from care.doors.turns import in_turn
from care.models import Alert, User
from care.records import audit


def open_walks() -> QuerySet[Alert]:
    """The alerts that an installer may see: exits by a door that had not been tested before them."""
    untested = Q(door__tested_at=None) | Q(door__tested_at__gte=F("at"))
    return Alert.objects.open().filter(untested, kind=Alert.Kind.EXIT, door__isnull=False).order_by("-at")


def own_walk(alert: Alert, by: User) -> None:
    """An alert that is already resolved is left as it is. No error names anyone."""
    with in_turn():
        unresolved = Alert.objects.open().filter(pk=alert.pk, kind=Alert.Kind.EXIT)
        if not unresolved.select_for_update(no_key=True).first():
            return
        passages = passages_of(alert)
        if len({each.track for each in passages}) > 1 or not all(each.alone for each in passages):
            raise UserError("Someone else may have left too, so the alert stays open. Tell a carer now.")
        if any(each.track.resident_id and not each.track.hidden for each in passages):
            raise UserError("The cameras take that person for a resident, so the alert stays open. Tell a carer now.")
        unresolved.update(resolved_at=timezone.now(), resolved_by=by, outcome=Alert.Outcome.TEST_WALK)
        audit.note(by, f"Resolved alert {alert.pk} as their own test walk")
        push.changed()

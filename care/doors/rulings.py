"""Put each exit to the exit rule, and cancel or hasten its pending alert."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.db.models.functions import Now

from analysis.exit_rule import Leaver, Roll, Ruling, rule_on_exit
from care import bulk, push
from care.doors.excuses import Cover, take_back
from care.doors.exits import rings_for_anyone
from care.doors.roll import guarded, read_roll
from care.doors.turns import in_turn
from care.models import Alert, Passage, Track

Leavers = dict[Passage, Leaver]


def pending_alerts(tracks: Iterable[UUID]) -> list[int]:
    """Those that new looks of these tracks could still cancel. It is asked after each batch."""
    query = """SELECT DISTINCT a.id FROM care_passage p JOIN care_alert a ON a.id = p.alert_id
    WHERE p.track_id = ANY(%s) AND NOT a.cancelled AND a.raised_at > statement_timestamp()"""
    return [id for (id,) in bulk.rows(query, list(tracks))]


def judge_exit(alert_id: int, leaver_of: Callable[[Track, Roll], Leaver]) -> None:
    """It may be repeated, by any worker, at any time."""
    unsettled = Alert.objects.filter(pk=alert_id, cancelled=False, resolved_at=None)
    passages = list(Passage.objects.filter(alert__in=unsettled).select_related("track").order_by("at", "pk"))
    if not passages:
        return
    roll, leavers = read_roll(), {}
    for passage in passages:  # The slow part, so nothing is locked yet.
        leaver = leaver_of(passage.track, roll)
        leavers[passage] = replace(leaver, merged=leaver.merged or not passage.alone)
    with in_turn():
        if alert := unsettled.select_for_update(no_key=True).first():  # So that no passage joins unseen.
            # A snooze is over before a garden's timer is.
            at_risk = guarded(None if alert.kind == Alert.Kind.GARDEN else alert.at)
            if not _rule_in_time(alert, leavers, at_risk):
                _rule_late(alert, leavers, at_risk)


def _rule_in_time(alert: Alert, leavers: Leavers, at_risk: Collection[int]) -> bool:
    """Returns False, with nothing changed or spent, if the alert has been raised by the end of it."""
    with transaction.atomic():
        take_back(list(leavers))
        rulings = {passage: _rule(passage, leaver, at_risk) for passage, leaver in leavers.items()}
        if any(ruling.signed_out for ruling in rulings.values()):  # Whoever went just ahead may be their companion.
            rulings |= {each: _rule(each, leavers[each], at_risk) for each, ruling in rulings.items() if ruling.rings}
        harmless = _all_quiet(alert)
        cancel = harmless and alert.door is not None and not rings_for_anyone(alert.door, alert.at)
        plain = any(ruling.at_once for ruling in rulings.values())
        sooner = {"raised_at": Now()} if plain and alert.kind == Alert.Kind.EXIT else {}
        pending = Alert.objects.filter(pk=alert.pk, raised_at__gt=Now(), announced="")
        in_time = bool(pending.update(harmless=harmless, cancelled=cancel, finished=cancel, **sooner))
        if not in_time:
            transaction.set_rollback(True)
        elif sooner or (cancel and alert.kind == Alert.Kind.GARDEN):
            push.changed()
    return in_time


def _rule(passage: Passage, leaver: Leaver, at_risk: Collection[int]) -> Ruling:
    cover = Cover.of(passage, leaver)
    ruling = rule_on_exit(leaver, at_risk, cover.expected, cover.excuses)
    Passage.objects.filter(pk=passage.pk).update(quiet=not ruling.rings)
    if not ruling.rings:
        cover.spend(ruling)
    return ruling


def _rule_late(alert: Alert, leavers: Leavers, at_risk: Collection[int]) -> None:
    """It rings whatever is found. But if nobody at risk can have left, a carer may snooze the door."""
    quiet = [passage.pk for passage, leaver in leavers.items() if not rule_on_exit(leaver, at_risk).rings]
    Passage.objects.filter(pk__in=quiet).update(quiet=True)
    Alert.objects.filter(pk=alert.pk).update(harmless=_all_quiet(alert))


def _all_quiet(alert: Alert) -> bool:
    """A passage that has joined since the others were read is not yet quiet."""
    return not alert.passages.filter(quiet=False).exists()

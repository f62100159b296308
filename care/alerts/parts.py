"""People who leave together share an alert, and an answer for one resident must not close it on the others."""

from analysis.errors import UserError
from care.models import Alert, Passage, Resident, Track
from care.naming.labels import candidates


def passages_of(alert: Alert) -> list[Passage]:
    return list(alert.passages.select_related("track").order_by("at", "pk"))


def part_about(alert: Alert, resident: Resident, with_companion: bool) -> Alert:
    """The alert itself, if the answer accounts for everyone. Otherwise a copy of it that nobody is told of."""
    passages = passages_of(alert)
    if not passages:
        return alert
    theirs = _theirs(passages, resident)
    same = {field: getattr(alert, field) for field in ("kind", "at", "raised_at", "door_id", "subject")}
    if Alert.objects.filter(**same, resident=resident).exists():  # Or a second tap would answer for the next leaver.
        raise UserError(f"That is already recorded for {resident.name}. Say what happened to whoever else left.")
    if not theirs:
        raise UserError("This alert names someone else. If that name is wrong, tap “Say who it was” first.")
    rest = [each for each in passages if each.track not in theirs]
    others = [each for each in rest if not (each.quiet or each.track.hidden or each.track.visitor)]
    if with_companion and others == rest:  # One leaver who is like no resident is taken to be that companion.
        companion = next((each.track for each in others if not candidates(each.track)), None)
        others = [each for each in others if each.track != companion]
    if not others:
        return alert
    so_far = {field: getattr(alert, field) for field in ("claimed_by_id", "claimed_at", "escalated_at")}
    part = Alert.objects.create(**same, **so_far, part_of=alert, finished=True)
    alert.passages.filter(pk__in=[each.pk for each in passages if each not in others]).update(alert=part)
    return part


def _theirs(passages: list[Passage], resident: Resident) -> list[Track]:
    """Those with their name, or else the one unnamed leaver who is likeliest to be them."""

    def doubt(passage: Passage) -> tuple[bool, bool, bool]:
        names = candidates(passage.track)
        return resident.pk not in names, passage.quiet or passage.track.visitor, bool(names)

    named = [each.track for each in passages if each.track.resident_id == resident.pk]
    unnamed = [each for each in passages if each.track.resident_id is None or each.track.hidden]
    return named or [each.track for each in sorted(unnamed, key=doubt)[:1]]

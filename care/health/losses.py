"""What was lost does not come back, so its alert never clears itself: a person resolves it."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from care import push
from care.models import Alert

ONE_LOSS = timedelta(hours=1)  # a full spool gives something up at every heartbeat
CARRIED_OVER = "This was open when a backup was restored."  # what follows names a resident, so Health leaves it out


def report(words: str) -> None:
    now, words = timezone.now(), words[:500]
    if not _alerts().filter(Q(resolved_at=None) | Q(at__gt=now - ONE_LOSS), subject=words).exists():
        Alert.objects.create(kind=Alert.Kind.FAULT, subject=words, at=now, raised_at=now)
        push.changed()


def unresolved() -> list[str]:
    return list(_alerts().filter(resolved_at=None, cancelled=False).order_by("at").values_list("subject", flat=True))


def _alerts() -> QuerySet[Alert]:
    return Alert.objects.filter(kind=Alert.Kind.FAULT, cause="").exclude(subject__startswith=CARRIED_OVER)

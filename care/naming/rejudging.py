"""Leave tracks for a worker to judge again."""

from django.db import transaction
from django.db.models import QuerySet

from care import queue
from care.models import Track


def judge_later(tracks: QuerySet[Track]) -> None:
    """One that a worker has in hand is being judged anyway."""
    with transaction.atomic():
        free = tracks.select_for_update(no_key=True, skip_locked=True)
        Track.objects.filter(id__in=free.values("id")).update(needs_judging=True, teaches=False)
    transaction.on_commit(lambda: queue.send("settle", priority=queue.Priority.BACKLOG))

"""The outings and the keypad's opening that may cover one passage. All of this is done `in_turn`."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from django.db.models import Q, QuerySet

from analysis.exit_rule import Excuse, Leaver, Ruling
from care.doors.openings import opening_for
from care.models import Opening, Outing, Passage, Track

BESIDE = timedelta(seconds=30)  # a companion holds the door, or goes back for a bag
SETTING_OFF = timedelta(minutes=5)  # so soon after signing out, the pair are taken to be on their way to the door


@dataclass(frozen=True)
class Cover:
    passage: Passage
    expected: dict[int, Outing]  # of each resident who is signed out and has yet to go
    accompanied: Outing | None  # whose companion this may be
    opening: Opening | None
    ahead: Passage | None  # someone who has just left in quiet, and is not yet anyone's companion

    @classmethod
    def of(cls, passage: Passage, leaver: Leaver) -> Self:
        """A garden is part of the home, so no outing begins at its door."""
        at, outings = passage.at, Outing.objects.none() if passage.garden else Outing.objects.open().order_by("pk")
        waiting = outings.filter(left_at=None, asked_at=None, signed_out_at__lte=at, leave_by__gte=at)
        expected = {outing.resident_id: outing for outing in waiting}
        if leaver.merged:  # The pair are one track, so the companion must be the likeliest resident's own.
            chances = leaver.chances or {}
            near = sorted(expected.values(), key=lambda outing: -chances.get(outing.resident_id, 0))[:1]
        else:
            gone = outings.filter(left_at__range=(at - BESIDE, at + BESIDE), passage__door=passage.door_id or 0)
            near = [*gone, *(outing for outing in expected.values() if _about_to_go(outing, passage))]
        # Whoever is just ahead of a resident is their companion. A visitor who left minutes before is not.
        taken = Outing.objects.filter(companion_passage__isnull=False).values("companion_passage")
        before = exits_beside(passage).filter(quiet=True, at__lte=at).exclude(pk__in=taken)
        ahead = before.order_by("at").last() if expected else None
        unspent = (outing for outing in near if outing.companion_passage_id is None and (outing.left_at or not ahead))
        return cls(passage, expected, next(unspent, None), opening_for(passage), ahead)

    @property
    def excuses(self) -> set[Excuse]:
        offered = {Excuse.COMPANION: self.accompanied, Excuse.KEYPAD: self.opening}
        return {excuse for excuse, source in offered.items() if source}

    def spend(self, ruling: Ruling) -> None:
        """On a quiet passage. Whoever needs no excuse still uses up their own, or it would be left for a tailgater."""
        passage, someone_else = self.passage, ruling.signed_out is None
        if ruling.signed_out is not None:
            begun = Outing.objects.filter(pk=self.expected[ruling.signed_out].pk)
            begun.update(passage=passage, left_at=passage.at)
            begun.filter(companion_passage=None).update(companion_passage=self.ahead)
        if self.accompanied and (ruling.spent == Excuse.COMPANION or (someone_else and self.accompanied.left_at)):
            Outing.objects.filter(pk=self.accompanied.pk).update(companion_passage=passage)
        if self.opening and someone_else:
            Opening.objects.filter(pk=self.opening.pk).update(passage=passage)


def exits_beside(passage: Passage) -> QuerySet[Passage]:
    """Those who may be this leaver's companion: others at that door, who are not on an outing of their own."""
    times = passage.at - BESIDE, passage.at + BESIDE
    exits = Passage.objects.filter(way=Passage.Way.OUT, door=passage.door_id, at__range=times)
    return exits.filter(outing=None, mistaken=False).exclude(track=passage.track_id)


def take_back(passages: Collection[Passage]) -> None:
    """Before they are ruled on afresh, so that a repeated ruling spends nothing twice."""
    Outing.objects.filter(passage__in=passages).update(passage=None, left_at=None)
    Outing.objects.filter(companion_passage__in=passages).update(companion_passage=None)
    Opening.objects.filter(passage__in=passages).update(passage=None)


def _about_to_go(outing: Outing, passage: Passage) -> bool:
    """A companion who goes first is judged before the resident's own passage is known."""
    here = Q(camera=passage.track.camera_id, seen_at__gte=passage.at - BESIDE, started_at__lte=passage.at + BESIDE)
    just_signed = passage.at - outing.signed_out_at <= SETTING_OFF
    return just_signed or Track.objects.filter(here, resident=outing.resident_id).exists()

"""Put tracks to the register, and store what it says."""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F

from analysis.certainty import Certainty
from analysis.exit_rule import Leaver, Roll
from analysis.look import Posture
from analysis.method import REVISIT_ROUNDS, Descriptors, Entry, Method
from analysis.register.asking import Asking
from analysis.register.on_trial import open_register
from analysis.register.register import DefaultRegister
from care import bulk
from care.cameras import calibration
from care.intake.events import locked_tracks
from care.models import Resident, Site, Track
from care.naming import answers, catching_up, gallery
from care.naming.blobs import from_blob, to_blob
from care.naming.outfit_metric import use_site_metric
from care.naming.register_copy import RegisterCopy, keep_claim, this_transaction
from care.naming.rejudging import judge_later
from care.naming.track_looks import StoredLook, TrackLooks

SIMILAR_SHOWN = 3
RANKING_KEPT = 8  # so that a search for a missing resident also finds their poorer fits
MOST_AT_ONCE = 50  # of the tracks to judge again, so that live looks wait little
PICTURE = ["best_look", "silhouette", "top", "bottom", "in_company"]
RESULT = [
    "certainty",
    "resident",
    "ranking",
    "evidence",
    "occupant",
    "claim",
    "teaches",
    "ruled_out",
    "hidden",
    "similar",
]
TEMPLATE = ["template", "template_rows", "template_version"]
SEEN = ["started_at", "seen_at", "ended", "listed_in", "needs_judging", "posture", "wheelchair"]


class Matcher:
    """Holds what a worker has learned from the database. It is only ever a copy."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self._revision: UUID | None = None
        self._waiting = False  # for the enrolments to be described again; until then it names nobody
        self._behind = True  # something stored may be under another version, or another calibration
        self._revisit: dict[Any, None] = {}  # the most pressing first

    def refresh(self) -> None:
        revisions = bulk.rows("SELECT gallery_revision FROM care_site") or [[Site.get().gallery_revision]]
        if revisions[0][0] != self._revision or (self._waiting and not gallery.undescribed(self.method).exists()):
            self._load()
            self._revision = revisions[0][0]
        self._copy.refresh()
        self._looks.forget_old()

    def _load(self) -> None:
        use_site_metric(self.method)
        self.calibration = calibration.stored()
        on_trial = answers.on_trial().values_list("resident", flat=True)
        # Read before and after, so that no change meanwhile can have a door trust one.
        trials, people = set(on_trial.all()), gallery.load_people(self.method)
        residents = list(Resident.objects.filter(staff=False).values_list("pk", flat=True))
        register = open_register(self.method, *people or ({}, {}), trials.union(on_trial.all()), residents)
        self._copy = RegisterCopy(register, self.method.version)
        self._looks = TrackLooks(self.method.version)  # Someone may have been erased.
        self._staff = set(Resident.objects.filter(staff=True).values_list("pk", flat=True))
        if self._waiting and people:  # Those seen meanwhile were compared with nobody.
            judge_later(Track.objects.filter(listed_in__isnull=False, template_version=self.method.version, ranking=[]))
        self._waiting, self._behind = people is None, True

    def forget(self) -> None:
        """After a failed transaction, the copy may hold what the database does not."""
        self._revision = None

    def decide(self, tracks: Sequence[Track], moved: Sequence[Track] = ()) -> None:
        """Judge and save locked tracks. Those that have only `moved` keep their results."""
        stamp, judged, unjudged, best = this_transaction(), {}, list(moved), {}
        for track, (looks, descriptors) in zip(tracks, self._looks.read([track.id for track in tracks]), strict=True):
            track.needs_judging = False
            if looks:
                _note_posture(track, looks)
                best[track] = max(looks, key=lambda look: look.merit)
            if descriptors is None and track.listed_in and track.template_version == self.method.version:
                descriptors = from_blob(track.template or b"", track.template_rows)  # Its looks have gone before it.
                track.listed_in = stamp
                judged[track] = self._copy.put(track), descriptors
            elif descriptors is None:
                unjudged.append(track)
            else:
                judged[track] = self._enter(track, descriptors, stamp), descriptors
        for track, (entry, descriptors) in judged.items():
            self._judge(track, entry, descriptors)
        for track in unjudged:
            track.listed_in = track.listed_in and stamp
        bulk.update(list(judged), [*SEEN, *TEMPLATE, *RESULT])
        bulk.update(unjudged, SEEN)
        _choose_pictures(best)

    def note_passages(self) -> None:
        """Those of this transaction, before their tracks are judged."""
        self._copy.read_passages()

    def leaver(self, track: Track, roll: Roll) -> Leaver:
        """Who may be going out with this track."""
        return self._copy.register.leaver(track.id, roll)

    def in_doubt(self, arrival: Track, roll: Roll) -> list[int]:
        """The residents whom no camera can rule out, and who may have just come in with this track."""
        return self._copy.register.in_doubt(arrival.id, roll)

    def asking(self, roll: Roll) -> Asking | None:
        """None with a method that keeps no occupants, or while the enrolments are being described again."""
        register = self._copy.register
        return register.asking(roll) if isinstance(register, DefaultRegister) and not self._waiting else None

    def needs(self, track_id: UUID) -> bool:
        return self._copy.register.needs(track_id)

    def revisit(self, also: Iterable[UUID] = (), rounds: int = REVISIT_ROUNDS) -> list[Track]:
        """Judge again the tracks that recent results bear on. What is too much for now is left for `settle`."""
        self._revisit, self._copy.contested = self._copy.contested | self._revisit | dict.fromkeys(also), {}
        revised = []
        for _ in range(rounds):
            ids, self._revisit = list(self._revisit), {}
            if ids:
                with transaction.atomic():
                    self.decide(tracks := locked_tracks(ids[:MOST_AT_ONCE]))
                revised += tracks
            if later := ids[MOST_AT_ONCE:]:
                judge_later(Track.objects.filter(id__in=later))
        self._revisit = {}
        return revised

    def settle(self) -> list[Track]:
        """Judge what carers have corrected, and do some of what was left for later."""
        # One more than is judged now, so that `revisit` asks for another turn.
        due = Track.objects.filter(needs_judging=True).order_by(F("undo").asc(nulls_last=True))[: MOST_AT_ONCE + 1]
        revised = self.revisit(due.values_list("id", flat=True), rounds=1 + REVISIT_ROUNDS)
        self._behind = self._behind and catching_up.take_turn(self.method)
        return revised

    def _enter(self, track: Track, descriptors: Descriptors, stamp: int) -> Entry:
        template = self.method.template(descriptors)
        track.template, track.template_rows = to_blob(template), len(template)
        track.template_version, track.listed_in = self.method.version, stamp
        return self._copy.put(track)

    def _judge(self, track: Track, entry: Entry, descriptors: Descriptors) -> None:
        verdict = self._copy.register.judge(entry, descriptors, SIMILAR_SHOWN)
        keep_claim(track, verdict.claim)
        track.evidence, track.similar = verdict.evidence, [(str(id), score) for id, score in verdict.similar]
        # A doubtful fit to one of the staff would be a history of where they were. Only the claim has it, briefly.
        left_out, ranking = self._staff.union(track.denied), [] if track.visitor else verdict.ranking
        track.ranking = [each for each in ranking if each[0] not in left_out][:RANKING_KEPT]
        track.teaches, track.ruled_out = verdict.teaches, verdict.ruled_out or track.visitor
        if track.certainty != Certainty.CONFIRMED:
            staff = verdict.person in self._staff and verdict.person not in track.denied
            unsaid = not ranking or (ranking[0][0] in left_out and not staff)
            track.certainty = Certainty.UNIDENTIFIED if unsaid else verdict.certainty
            track.resident_id, track.evidence = (None, {}) if unsaid else (verdict.person, verdict.evidence)
        track.hidden = track.resident_id in self._staff
        self._revisit |= dict.fromkeys(verdict.revisit)


def _note_posture(track: Track, looks: list[StoredLook]) -> None:
    moves = [look.posture == Posture.SEATED for look in looks if look.moving]
    track.posture, track.wheelchair = looks[-1].posture, sum(moves) >= max(2, len(moves) / 2)


def _choose_pictures(best: dict[Track, StoredLook]) -> None:
    if changed := {look.id: track for track, look in best.items() if look.sequence != track.best_look}:
        query = "SELECT id, sequence, silhouette, top, bottom, in_company FROM care_look WHERE id = ANY(%s)"
        for id, *picture in bulk.rows(query, list(changed)):
            vars(changed[id]).update(zip(PICTURE, picture, strict=True))
        bulk.update(list(changed.values()), PICTURE)

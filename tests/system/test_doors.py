"""A door, with a real worker behind it and a carer's phone in front."""

import time
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from benchmarks.sites import running
from capture.messages import CameIn, ExitCrossed, Lingered, LookTaken, PackedLook, TrackEnd
from tests.scenery import looks_of
from tests.support import eventually
from tests.system.driving import PASSWORD, Person, add_camera, box, deliver, enrol, log_in

ADA, CYRIL, VISITOR = (4, 1.45), (5, 1.62), (3, 1.88)
FIRST_LOOKS, TRIES = 4, 4


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Of its own, since who else lives there decides what a door does."""
    with running(tmp_path_factory.mktemp("doors"), "up", env={"REIDWEB_WORKERS": "1"}) as site:
        site.run("add-user", "carer", stdin=PASSWORD)
        enrol(site, "Ada", *ADA)
        enrol(site, "Cyril", *CYRIL)
        site.query("UPDATE care_user SET role = 'manager' WHERE username <> 'carer'")  # Or it asks to be set up.
        yield site


class Hall:
    """What the box at the front door reports, as it happens."""

    def __init__(self, site, link):
        self._site, self._link, self._began_s = site, link, time.monotonic()
        ((self.door,),) = site.query(
            "INSERT INTO care_door (camera_id, name, threshold, for_anyone, tested_at) SELECT id, 'the front door',"
            " '[[-1, 2], [1, 2]]', 'never', now() FROM care_camera WHERE name = 'Hall' RETURNING id"
        )

    def report(self, *events):
        deliver(self._link, [self._link.wrap(event, time.monotonic() - self._began_s) for event in events])

    def sees(self, person):
        self.report(*self._looks(track := uuid4(), person))
        return track

    def sees_arrive(self, person):
        self.report(CameIn(track := uuid4(), self.door), *self._looks(track, person), TrackEnd(track))

    def sees_leave(self, person):
        """As from a real box, the exit overtakes the looks. Returns whether its alert was cancelled."""
        looks = self._looks(track := uuid4(), person)[:FIRST_LOOKS]
        self.report(ExitCrossed(track, self.door, True), *looks, TrackEnd(track))
        settled = "SELECT cancelled FROM care_alert a, care_passage WHERE a.id = alert_id AND track_id = %s"
        return eventually(lambda: self._site.query(f"{settled} AND (cancelled OR raised_at < now())", track))[0][0]

    def lets_go(self, person, arrives=False):
        """A busy computer may be too late for one exit, which then rings and spends nothing."""
        for _ in range(TRIES):
            if arrives:
                self.sees_arrive(person)
            if self.sees_leave(person):
                return True
            self._site.query("UPDATE care_alert SET resolved_at = now() WHERE kind = 'exit'")
        return False

    def _looks(self, track, person):
        return [LookTaken(track, PackedLook.of(look)) for look in looks_of(*person)]


def test_a_visitor_and_a_resident_who_is_signed_out_leave_in_quiet_and_her_next_exit_rings(site, browsers, tmp_path):
    with browsers("carer", 390) as phone, box(site, add_camera(site, "Hall"), now_s=0) as link:
        hall, carer = Hall(site, link), Person(phone, tmp_path)
        log_in(phone, site.address, "carer")

        hall.report(Lingered(waiting := hall.sees(ADA), hall.door), TrackEnd(waiting))
        carer.sees("Someone is waiting at the front door")
        assert hall.lets_go(VISITOR, arrives=True)

        carer.taps("Sign out: Ada")
        carer.fills({"With": "her daughter"})
        carer.sees("Tap when they are due back")
        carer.taps("By ")
        carer.sees("Ada is signed out")
        assert hall.lets_go(ADA)
        expect(phone.locator(".tag.out")).to_have_text("OUT")
        expect(phone.get_by_text("left by the front door")).to_have_count(0)

        hall.sees_arrive(ADA)
        carer.sees("Is Ada back?")
        carer.taps("They are here")
        carer.sees("Back indoors")

        assert not hall.sees_leave(ADA)
        carer.sees("MAY HAVE LEFT")
        carer.taps("Alert: Ada")
        carer.sees("They went out with someone")
        carer.taps("By ")
        carer.sees("With her daughter")
        phone.get_by_role("link", name="Ada", exact=True).click()
        carer.sees("Came in by the front door")

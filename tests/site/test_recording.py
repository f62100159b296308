import random
from uuid import uuid4

import msgspec
import pytest
from django.utils import timezone

from capture.messages import LookTaken, PackedLook, TrackEnd, decode_look
from care.models import Look, Track
from care.residents.enrolment import enrol
from care.residents.erasure import erase, withdraw
from tests.scenery import looks_of
from tests.site.conftest import Box, resident


def result(track):
    row = Track.objects.values("started_at", "seen_at", "ended", "certainty", "resident", "ranking", "silhouette").get(
        id=track
    )
    return row | {
        "looks": Look.objects.filter(track=track).count(),
        "positions": Track.objects.get(id=track).positions.count(),
    }


@pytest.mark.parametrize("seed", range(3))
def test_repeats_and_order_do_not_change_a_result(box, manager, seed):
    for name, person in (("Ada", (1, 1.52)), ("Cyril", (3, 1.9))):
        box.enrols(name, person)
    track = uuid4()
    envelopes = box.track_envelopes(track, looks_of(1, 1.52))
    box.send(envelopes)
    in_order = result(track)
    Track.objects.filter(id=track).delete()

    jumbled = random.Random(seed).sample(envelopes * 2, 2 * len(envelopes))
    for start in range(0, len(jumbled), 3):
        box.send(jumbled[start : start + 3])

    assert result(track) == in_order
    assert (in_order["certainty"], in_order["ended"], in_order["positions"]) == ("probably", True, 1)


def test_what_can_never_succeed_is_refused_by_its_key_and_the_rest_is_committed(box):
    track = uuid4()
    damaged = msgspec.structs.replace(PackedLook.of(looks_of(1)[0]), depth=b"junk")
    bad = [box.envelope(b"\xc1"), box.envelope(LookTaken(track, damaged))]
    bad.append(msgspec.structs.replace(box.envelope(TrackEnd(track)), boot=uuid4()))
    good = box.track_envelopes(track, looks_of(1))

    receipt = box.send(bad + good)

    assert {key for key, _ in receipt.refused} == {envelope.key for envelope in bad}
    assert receipt.committed == [envelope.key for envelope in good]


def test_a_camera_speaks_only_for_its_own_tracks(box):
    track, other = box.sees(), Box("Lounge")
    before = result(track.id)

    receipt = other.send(other.track_envelopes(track.id, looks_of(2), ago_s=10))

    assert not receipt.committed
    assert result(track.id) == before


def test_a_late_look_never_undoes_a_confirmation(box, manager):
    box.enrols("Cyril", (3, 1.9))
    track = box.sees(1, 1.52)
    enrol(ada := resident("Ada"), [track], manager)

    box.send(box.track_envelopes(track.id, looks_of(3, 1.9) * 3))

    assert (result(track.id)["certainty"], result(track.id)["resident"]) == ("confirmed", ada.pk)


@pytest.mark.parametrize("erasure", [withdraw, erase])
def test_a_late_look_never_undoes_an_erasure(box, manager, erasure):
    track = box.sees()
    enrol(ada := resident("Ada"), [track], manager)
    erasure(ada, manager)

    receipt = box.send(late := box.track_envelopes(track.id, looks_of(1)))

    assert len(receipt.committed) == len(late)
    assert (result(track.id)["looks"], result(track.id)["silhouette"]) == (0, None)


def test_by_default_no_colour_pixel_is_stored(box):
    looks = list(box.sees().looks.all())
    assert looks
    assert all(look.photo is None and decode_look(look.packed).colour is None for look in looks)


def test_a_sighting_is_never_dated_in_the_future(box):
    assert box.sees(ago_s=-3600).seen_at <= timezone.now()


@pytest.mark.parametrize("method", ["volume", "mcd", None])
def test_every_track_joins_the_template_list(method):
    box = Box(method=method)
    tracks = [box.sees(*person, ago_s=300) for person in ((1, 1.52), (2, 1.7), (3, 1.9), (4, 1.6))]

    similar = box.sees(2, 1.7, enrolling=True).similar

    assert len(similar) == 3
    assert similar[0][0] == str(tracks[1].id)

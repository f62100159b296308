from contextlib import suppress
from uuid import uuid4

import msgspec
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from capture.messages import BadMessage, LookTaken, PackedLook, Position, decode_event, decode_upward, encode
from tests.scenery import looks_of


def packed(**changes):
    return encode(LookTaken(uuid4(), msgspec.structs.replace(PackedLook.of(looks_of(1)[0]), **changes)))


def test_a_look_survives_the_wire():
    sent, received = looks_of(1)[0], decode_event(packed()).look.unpack()

    assert np.array_equal(sent.depth_mm, received.depth_mm)
    assert np.array_equal(sent.colour, received.colour)
    for field in ("lens", "floor", "head", "posture", "quality"):
        assert getattr(sent, field) == getattr(received, field)


@pytest.mark.parametrize(
    "depth", [b"", b"junk" * 9, zstandard.compress(bytes(200_000_000))], ids=["none", "junk", "bomb"]
)
def test_pixels_that_do_not_fit_are_refused_without_being_inflated(depth):
    with pytest.raises(BadMessage):
        decode_event(packed(depth=depth)).look.unpack()


def test_a_position_must_be_a_number():
    with pytest.raises(BadMessage):
        decode_event(encode(Position(uuid4(), (float("nan"), 0))))


@given(st.binary(max_size=200))
def test_noise_is_never_a_message(data):
    with pytest.raises(BadMessage):
        decode_upward(data)


@given(st.lists(st.tuples(st.integers(-400, 120), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_look_is_refused_or_whole(damage):
    data = bytearray(packed())
    for place, value in damage:
        data[place] = value
    with suppress(BadMessage):
        look = decode_event(bytes(data)).look.unpack()
        assert np.isfinite(look.room_points).all()

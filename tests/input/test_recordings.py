"""A damaged recording gives whole frames, or one clear error."""

import io
import json
import tempfile
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from analysis.errors import UserError
from capture.playback import open_recording

CAMERA = {
    "name": "x",
    "width": 160,
    "height": 120,
    "fx": 140,
    "fy": 140,
    "cx": 80,
    "cy": 60,
    "depth_unit_m": 0.001,
    "fps": 5,
}


def picture(pixels, format):
    Image.fromarray(pixels).save(file := io.BytesIO(), format)
    return file.getvalue()


RECORDING = {
    "camera.json": json.dumps(CAMERA).encode(),
    "depth/0.png": picture(np.full((120, 160), 2000, np.uint16), "PNG"),
    "color/0.jpg": picture(np.zeros((120, 160, 3), np.uint8), "JPEG"),
}
BIWI = {
    "000_000000-b_1_depth.pgm": b"P5 640 480 65535\n" + bytes([7, 208]) * 640 * 480,
    "000_000000-d_1_skel.txt": (b",".join([b"1.5"] * 14) + b"\n") * 20,
    "000_000000-e_1_groundCoeff.txt": b"0,1,0,1.2\n",
}
damage = st.tuples(
    st.integers(0, 90), st.integers(0, 4), st.binary(max_size=3) | st.sampled_from([b"nan", b"-", b"1e999"])
)
values = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=4)
)


def read(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(data)
        return list(open_recording(Path(folder)).frames())


def whole_or_refused(files):
    with suppress(UserError):
        (frame,) = read(files)
        assert frame.depth_mm.dtype == np.uint16
        assert np.isfinite([*astuple(frame.lens), frame.time_s]).all()
        assert frame.floor is None or (np.isfinite(astuple(frame.floor)).all() and frame.floor.d > 0)
        assert all(np.isfinite(skeleton).all() for skeleton in frame.skeletons)


def test_the_samples_are_whole():
    assert [frame.depth_mm.min() for files in (RECORDING, BIWI) for frame in read(files)] == [2000, 2000]


@given(st.sampled_from([(files, name) for files in (RECORDING, BIWI) for name in files]), damage)
def test_a_damaged_file(target, damage):
    (files, name), (place, length, new) = target, damage
    place %= len(files[name])
    whole_or_refused(files | {name: files[name][:place] + new + files[name][place + length :]})


@given(st.sampled_from([*CAMERA, "floor"]), values)
def test_any_value_in_camera_json(field, value):
    whole_or_refused(RECORDING | {"camera.json": json.dumps(CAMERA | {field: value}).encode()})


@given(st.sampled_from(["nan", "inf", "-1", "0"]))
def test_an_impossible_biwi_floor_or_skeleton_is_not_used(number):
    skeleton, floor = (name for name in BIWI if name.endswith(".txt"))
    whole_or_refused(
        BIWI | {floor: f"0,1,0,{number}".encode(), skeleton: BIWI[skeleton].replace(b"1.5", number.encode(), 2)}
    )

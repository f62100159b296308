import ctypes
import os
import subprocess
import sys
from types import SimpleNamespace as Thing

import numpy as np
import pytest

from capture.cameras import CameraFault, kinect1, kinect2, orbbec, realsense
from capture.playback import open_recording
from tests.cameras import fakes
from tests.needs import need
from tests.support import ROOT, json_lines, reidweb


def assert_true_to_the_room(picture):
    row, left, right = len(picture.depth_mm) // 2, 60, -60
    assert picture.depth_mm.dtype == np.uint16
    assert (picture.depth_mm[row, left], picture.depth_mm[row, right]) == (1000, 3000)
    assert (picture.colour[row, left].tolist(), picture.colour[row, right].tolist()) == ([200, 0, 0], [0, 0, 200])


def test_kinect2_is_unmirrored_leaks_nothing_and_notices_silence(monkeypatch):
    monkeypatch.setitem(sys.modules, "freenect2", binding := fakes.freenect2())
    monkeypatch.setattr(kinect2, "WAIT_S", 0.01)
    pictures = kinect2.pictures(None)

    assert_true_to_the_room(picture := next(pictures))
    assert (picture.lens.cx, picture.depth_mm[0, -3:].tolist(), binding.unfreed) == (261, [0, 0, 0], set())
    with pytest.raises(CameraFault, match="stopped sending"):
        next(pictures)


def test_kinect2_says_when_it_is_not_plugged_in(monkeypatch):
    monkeypatch.setitem(sys.modules, "freenect2", fakes.freenect2(plugged=False))
    with pytest.raises(CameraFault, match="USB 3"):
        next(kinect2.pictures(None))


def test_orbbec_is_unmirrored_in_millimetres_and_off_the_network(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyorbbecsdk", binding := fakes.pyorbbecsdk())
    pictures = orbbec.pictures(None)

    assert_true_to_the_room(next(pictures))
    assert next(pictures).colour is None
    assert not binding.state["network"]
    with pytest.raises(CameraFault, match="stopped sending"):
        next(pictures)


def test_kinect1_asks_a_real_library_for_registered_depth(monkeypatch):
    depth_mm, colour = fakes.scene((480, 640))
    buffers, callbacks, modes, results = {"video": colour, "depth": depth_mm.astype(np.uint16)}, {}, [], iter([0, -1])

    def process_events(*_):
        for kind, buffer in buffers.items():
            callbacks[kind](None, ctypes.c_void_p(buffer.ctypes.data), 0)
        return next(results)

    quiet = "init select_subdevices open_device find_video_mode set_depth_mode set_video_mode start_depth start_video"
    library = Thing(
        **{
            f"freenect_{name}": lambda *_: 0
            for name in [*quiet.split(), "close_device", "shutdown", "copy_registration"]
        },
        freenect_find_depth_mode=lambda resolution, format: modes.append(format),
        freenect_set_depth_callback=lambda _, callback: callbacks.update(depth=callback),
        freenect_set_video_callback=lambda _, callback: callbacks.update(video=callback),
        freenect_process_events_timeout=process_events,
    )
    monkeypatch.setattr(kinect1, "load_library", lambda: library)
    pictures = kinect1.pictures(None)

    assert_true_to_the_room(next(pictures))
    assert modes == [4]
    with pytest.raises(CameraFault, match="unplugged"):
        next(pictures)


def test_kinect1_is_recorded_from_fakenect_and_its_person_is_found(tmp_path):
    from tests.scenery import TOWARD_CAMERA, bare_stage, filmed, somebody, walking

    fakenect = need("fakenect")
    names, (slope, intercept) = [], kinect1.RAW_TO_INVERSE_M
    film = filmed(bare_stage(shrink=1, lit=False), [walking(somebody(1, 1.75), TOWARD_CAMERA)])
    for frame in film.frames():
        raw = np.where(frame.depth_mm, np.rint((1000 / np.maximum(frame.depth_mm, 1) - intercept) / slope), 2047)
        names.append(f"d-{100 + frame.time_s:f}-{len(names)}.pgm")
        (tmp_path / names[-1]).write_bytes(b"P5 640 480 65535\n" + raw.astype(np.uint16).tobytes())
    (tmp_path / "INDEX.txt").write_text("\n".join(names * 3) + "\n")

    record = [sys.executable, ROOT / "manage.py", "record", tmp_path / "out", "--camera", "kinect1", "--seconds", "1"]
    subprocess.run([fakenect, tmp_path, *record], check=True, env=os.environ)

    first, true = next(open_recording(tmp_path / "out").frames()).depth_mm, film.shot(0).frame.depth_mm
    assert np.array_equal(first > 0, true > 0)
    assert np.abs(first / 1000 - true / 1000).mean() < 0.04
    (person,) = json_lines(reidweb("track", tmp_path / "out"))[-1]["people"]
    assert person["height_m"] == pytest.approx(1.78, abs=0.08)


def test_realsense_plays_its_own_recording(tmp_path):
    need("pyrealsense2")
    import pyrealsense2 as rs

    path, (depth_mm, colour) = tmp_path / "room.db3", fakes.scene((480, 640))
    device, lens = rs.software_device(), rs.intrinsics()
    lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = 640, 480, 385, 385, 320, 240
    streams = []
    for uid, (kind, format, pixels) in enumerate(
        [(rs.stream.depth, rs.format.z16, (4 * depth_mm).astype(np.uint16)), (rs.stream.color, rs.format.rgb8, colour)]
    ):
        sensor, stream = device.add_sensor(kind.name), rs.video_stream()
        stream.type, stream.fmt, stream.uid, stream.intrinsics = kind, format, uid, lens
        stream.width, stream.height, stream.fps, stream.bpp = 640, 480, 15, pixels[0, 0].nbytes
        streams.append((sensor, sensor.add_video_stream(stream).as_video_stream_profile(), pixels))
    streams[0][0].add_read_only_option(rs.option.depth_units, 0.00025)
    same_place = rs.extrinsics()
    same_place.rotation, same_place.translation = np.eye(3).ravel().tolist(), [0, 0, 0]
    streams[0][1].register_extrinsics_to(streams[1][1], same_place)
    recorder = rs.recorder(str(path), device)
    for sensor, profile, _ in streams:
        sensor.open(profile)
        sensor.start(lambda _: None)
    for number in range(10):
        for sensor, profile, pixels in streams:
            frame = rs.software_video_frame()
            frame.bpp, frame.stride, frame.profile, frame.depth_units = (
                pixels[0, 0].nbytes,
                pixels[0].nbytes,
                profile,
                0.00025,
            )
            frame.pixels = pixels.view(np.uint8).ravel()
            frame.frame_number, frame.timestamp, frame.domain = (
                number,
                number * 1000 / 15,
                rs.timestamp_domain.hardware_clock,
            )
            sensor.on_video_frame(frame)
    for sensor, _, _ in streams:
        sensor.stop()
        sensor.close()
    recorder.pause()
    del recorder

    pictures = realsense.pictures(str(path))
    picture = next(picture for picture in pictures if picture.colour is not None)
    pictures.close()

    assert_true_to_the_room(picture)
    assert picture.lens.fx == 385

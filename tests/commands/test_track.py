import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from capture.playback import open_recording
from tests.support import error_line, json_lines, reidweb


@pytest.fixture
def recording(walk_recording, tmp_path):
    return shutil.copytree(walk_recording, tmp_path / "copy")


def change_camera(recording, **changes):
    path = recording / "camera.json"
    path.write_text(
        json.dumps({key: value for key, value in (json.loads(path.read_text()) | changes).items() if value is not ...})
    )


def test_it_prints_a_line_a_frame_and_the_same_each_time(walk_recording):
    lines, again = (json_lines(reidweb("track", walk_recording)) for _ in range(2))
    truth = json.loads((walk_recording / "truth.json").read_text())

    assert [line["frame"] for line in lines] == list(truth["frames"])
    assert [line | {"ms": 0} for line in lines] == [line | {"ms": 0} for line in again]
    for line in lines:
        (person,), (true,) = line["people"], truth["frames"][line["frame"]]
        left, top, right, bottom = person["box"]
        assert (person["track"], left < true["u"] < right, top < true["v"] < bottom) == (1, True, True)
        assert line["floor"][3] == pytest.approx(truth["camera_height_m"], abs=0.05)
        assert set(person) == {"track", "box", "distance_m", "height_m"}


def test_it_draws_a_video(walk_recording, tmp_path):
    lines = json_lines(reidweb("track", walk_recording, "--video", tmp_path / "found.mp4"))
    assert cv2.VideoCapture(str(tmp_path / "found.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == len(lines)


def test_the_daemon_and_the_offline_commands_load_no_django(walk_recording):
    program = (
        "import sys, capture.daemon, reidweb.commands.capture; from reidweb.commands import main\n"
        f"for name in ('track', 'identify'): sys.argv = ['', name, {str(walk_recording)!r}]; main()\n"
        "assert not {'django', 'celery', 'psycopg'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda folder: shutil.rmtree(folder), ["copy", "no such folder"]),
        (lambda folder: (folder / "camera.json").unlink(), ["camera.json", "No such file"]),
        (lambda folder: (folder / "camera.json").write_text("{"), ["camera.json", "not valid JSON"]),
        (lambda folder: (folder / "camera.json").write_text("[" * 100_000), ["camera.json", "not valid JSON"]),
        (lambda folder: change_camera(folder, fx=...), ["camera.json", "fx"]),
        (lambda folder: change_camera(folder, fps=0), ["camera.json", "fps"]),
        (lambda folder: change_camera(folder, fy=float("nan")), ["camera.json", "fy"]),
        (lambda folder: change_camera(folder, floor=[0, 0, 0, 1]), ["camera.json", "floor"]),
        (lambda folder: change_camera(folder, width=640), ["000000.png", "320x240", "640x240"]),
        (lambda folder: shutil.rmtree(folder / "depth"), ["depth", "no .png frames"]),
        (lambda folder: Image.new("L", (320, 240)).save(folder / "depth/000000.png"), ["000000.png", "16-bit"]),
        (
            lambda folder: [path.write_bytes(b"junk") for path in folder.glob("depth/*")],
            ["000000.png", "no other frame"],
        ),
    ],
)
def test_bad_input_gets_one_line_that_names_the_file_and_the_cause(recording, spoil, words):
    spoil(recording)
    line = error_line(reidweb("track", recording))
    assert all(word in line for word in words), line


def test_one_corrupt_frame_is_skipped_with_a_warning(recording):
    bad = recording / "depth/000003.png"
    bad.write_bytes(bad.read_bytes()[:900])
    (recording / "color/000005.jpg").write_bytes(b"")

    result = reidweb("track", recording)

    assert [line["frame"] for line in json_lines(result)][:5] == ["000000", "000001", "000002", "000004", "000005"]
    assert [("000003.png" in line, "000005.jpg" in line) for line in result.stderr.splitlines()] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recording_as_people_copy_and_save_it_reads_the_same(recording, walk_recording, encoding):
    camera = recording / "camera.json"
    camera.write_text(camera.read_text().replace("\n", "\r\n"), encoding)
    for path in list(recording.glob("depth/*")):
        path.rename(path.with_name(f"{int(path.stem)}.PNG"))
    (recording / "depth/._0.PNG").write_bytes(b"resource fork")

    pairs = zip(open_recording(recording).frames(), open_recording(walk_recording).frames(), strict=True)
    assert all(np.array_equal(copy.depth_mm, original.depth_mm) for copy, original in pairs)


def test_another_depth_unit_is_converted(recording, walk_recording):
    change_camera(recording, depth_unit_m=0.002)
    doubled, original = (next(open_recording(folder).frames()).depth_mm for folder in (recording, walk_recording))
    assert np.array_equal(doubled, 2 * original)

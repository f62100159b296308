import json
import shutil

import pytest

from tests.support import DATA, error_line, json_lines, needs_shared_data, reidweb

FIELDS = {
    "sighting": ["event", "recording", "track", "frames", "certainty", "name"],
    "arrival": ["event", "recording", "door", "at"],
    "exit": ["event", "recording", "door", "at", "alert"],
}
DOOR = {"name": "front door", "left": [130, 170], "right": [200, 170]}


def test_a_simulated_site_is_replayed_alike_each_time(tmp_path):
    options = ["--residents=2", "--carers=0", "--visitors=1", "--outings=1", "--fps=3"]
    assert reidweb("simulate", tmp_path / "site", "--site", *options).returncode == 0
    (tmp_path / "site/recordings/notes.txt").write_text("Other files are ignored.")

    first, second = (reidweb("replay", tmp_path / "site") for _ in range(2))

    lines = json_lines(first)
    assert first.stdout == second.stdout
    assert "playing: 0 of" in first.stderr
    assert {line["event"]: list(line) for line in lines} == FIELDS
    assert any(line.get("alert") for line in lines)
    assert {line.get("name") for line in lines} <= {
        None,
        *(folder.name for folder in (tmp_path / "site/enrol").iterdir()),
    }


@needs_shared_data
def test_residents_who_go_out_behind_the_leaf_ring_and_visitors_do_not():
    lines = json_lines(reidweb("replay", DATA / "hard/front-door"))
    passages = [(line["recording"], line.get("alert", "in")) for line in lines if "door" in line]
    assert passages == [("000", "in"), ("001", "in"), ("002", False), ("003", False), ("004", True), ("005", True)]


@pytest.fixture
def site(tmp_path, walk_recording):
    for folder in ("enrol/ada", "recordings/one"):
        shutil.copytree(walk_recording, tmp_path / folder)
    return tmp_path


def with_fields(site, **fields):
    path = site / "recordings/one/camera.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"start": "2027-01-04T11:40:00+01:00"} | fields))
    return reidweb("replay", site)


def test_recordings_that_overlap_never_show_one_name_in_two_rooms(site):
    assert [line["name"] for line in json_lines(with_fields(site))] == ["ada"]
    shutil.copytree(site / "recordings/one", site / "recordings/two")

    lines = json_lines(with_fields(site, name="lounge", start="2027-01-04 10:40:00.2Z"))

    assert [line["name"] for line in lines].count("ada") <= 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"start": None}, "start"),
        ({"start": "04/01/2027"}, "must be a time such as"),
        ({"start": "2027-01-04T11:40"}, "offset from UTC"),
        ({"exits": [{"name": "front door", "left": [1, 2]}]}, "right"),
        ({"exits": [DOOR | {"left": [9000, 170]}]}, "outside the picture"),
        ({"exits": [DOOR, DOOR]}, "two exits"),
    ],
)
def test_a_bad_recording_gets_one_line_with_its_file_and_the_cause(site, fields, cause):
    line = error_line(with_fields(site, **fields))
    assert "one/camera.json" in line
    assert cause in line


def test_a_door_that_is_not_on_the_floor_is_named(site):
    result = with_fields(site, exits=[DOOR | {"left": [130, 5], "right": [200, 5]}])
    assert "one/camera.json: `left` and `right` of 'front door' must be on the floor" in error_line(result)


@pytest.mark.parametrize("part", ["enrol", "recordings"])
def test_a_missing_part_is_named(site, part):
    shutil.rmtree(site / part)
    assert str(site / part) in error_line(reidweb("replay", site))

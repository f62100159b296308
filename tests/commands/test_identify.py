import pytest

from analysis.methods import METHODS
from tests.scenery import walker
from tests.support import error_line, json_lines, reidweb

PEOPLE = {"ada": (1, 1.52), "béatrice": (2, 1.7), "cyril": (3, 1.9)}
ANOTHER_WAY = [(-0.3, 4.2), (0.3, 2.2)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("identify")
    for name, person in PEOPLE.items():
        walker(*person).write(folder / "enrol" / name, name)
        walker(*person, route=ANOTHER_WAY).write(folder / "probe" / name / "walk", name)
    walker(*PEOPLE["ada"], lit=False).write(folder / "dark", "dark")
    return folder


@pytest.mark.parametrize("method", METHODS)
def test_each_method_ranks_the_whole_gallery_and_the_other_recordings(folder, method):
    probes = [folder / "probe" / name / "walk" for name in PEOPLE]
    lines = json_lines(reidweb("identify", "--gallery", folder / "enrol", "--method", method, *probes, folder / "enrol/ada"))

    for line, name, probe in zip(lines, PEOPLE, probes, strict=False):
        assert (line["recording"], line["track"], line["ranking"][0]["name"]) == (str(probe), 1, name)
        assert line["name"] == (name if line["certainty"] == "probably" else None)
        assert {entry["name"] for entry in line["ranking"]} == set(PEOPLE)
        assert len({entry["recording"] for entry in line["similar"]} - {str(probe)}) == 3
    assert lines[0]["similar"][0]["recording"] == str(folder / "enrol/ada")


def test_a_name_does_not_depend_on_the_other_recordings(folder):
    gallery, probe = ("--gallery", folder / "enrol"), folder / "probe/ada/walk"
    alone, among = (json_lines(reidweb("identify", *gallery, probe, *more))[0] for more in ([], [folder / "dark"]))
    assert alone | {"similar": []} == among | {"similar": []}


def test_a_track_with_no_usable_look_still_gets_its_line(folder):
    (line,) = json_lines(reidweb("identify", "--gallery", folder / "enrol", "--method", "mcd", folder / "dark"))
    assert (line["certainty"], line["name"], line["ranking"], line["similar"]) == ("unidentified", None, [], [])


def test_a_gallery_must_hold_recordings(folder):
    assert "one recording for each person" in error_line(reidweb("identify", "--gallery", folder / "dark", folder / "dark"))


def test_prototypes_are_built_from_any_folder_of_images(folder):
    assert reidweb("prototypes", folder / "enrol/ada/color", "--out", folder / "own.npz").returncode == 0
    call = "identify", "--method", "mcd", folder / "enrol/ada", folder / "enrol/cyril"

    own, shipped = json_lines(reidweb(*call, "--prototypes", folder / "own.npz")), json_lines(reidweb(*call))

    assert own[0]["similar"][0]["score"] != shipped[0]["similar"][0]["score"]
    assert "not a file made by" in error_line(reidweb(*call, "--prototypes", folder / "dark/camera.json"))

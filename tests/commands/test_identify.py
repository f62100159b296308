from pathlib import Path

import pytest

from analysis.methods import METHODS
from tests.scenery import bare_stage, filmed, somebody, walker, walking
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
    lines = json_lines(
        reidweb("identify", "--gallery", folder / "enrol", "--method", method, *probes, folder / "enrol/ada")
    )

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
    assert "one recording for each person" in error_line(
        reidweb("identify", "--gallery", folder / "dark", folder / "dark")
    )


def test_prototypes_are_built_from_any_folder_of_images(folder):
    assert reidweb("prototypes", folder / "enrol/ada/color", "--out", folder / "own.npz").returncode == 0
    call = "identify", "--method", "mcd", folder / "enrol/ada", folder / "enrol/cyril"

    own, shipped = json_lines(reidweb(*call, "--prototypes", folder / "own.npz")), json_lines(reidweb(*call))

    assert own[0]["similar"][0]["score"] != shipped[0]["similar"][0]["score"]
    assert "not a file made by" in error_line(reidweb(*call, "--prototypes", folder / "dark/camera.json"))


def test_evaluate_measures_every_method_and_draws_the_curves(folder):
    lines = json_lines(reidweb("evaluate", "folders", folder, "--json", "--plot", folder / "cmc.png"))

    assert {line["method"]: line["rank1"] for line in lines} == dict.fromkeys(METHODS, 1)
    assert all({"frame_rank1", "nauc", "named_wrongly", "strangers_named"} <= set(line) for line in lines)
    assert (folder / "cmc.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_reads_biwis_layout(folder, tmp_path):
    for number, person in enumerate(PEOPLE.values()):
        for part in ("Training", "Testing/Still", "Testing/Walking")[: 3 if number else 1]:
            (place := tmp_path / part / f"00{number}").mkdir(parents=True)
            film = filmed(
                bare_stage(shrink=1, lit=False), [walking(somebody(*person), ANOTHER_WAY)], fps=10, seconds=0.8
            )
            for frame in film.frames():
                name, floor = place / f"00{number}a_{frame.name}", film.stage.view.floor
                Path(f"{name}-a_11_rgb.jpg").touch()
                Path(f"{name}-b_12_depth.pgm").write_bytes(
                    b"P5 640 480 65535\n" + frame.depth_mm.astype(">u2").tobytes()
                )
                Path(f"{name}-e_13_groundCoeff.txt").write_text(f"{floor.a},{-floor.b},{floor.c},{floor.d}\n")

    lines = json_lines(reidweb("evaluate", "biwi", tmp_path, "--json"))

    default = {
        line["experiment"]: (line["gallery"], line["probes"], line["rank1"])
        for line in lines
        if line["method"] == "default"
    }
    assert default == {"still": (3, 2, 1), "walking": (3, 2, 1)}

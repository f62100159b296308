"""Nothing is left to compile once a box or a worker says that it is ready."""

import subprocess
import sys

from reidweb.compiled import clear_damaged_loops
from tests.support import ROOT

# In a process of its own, where no other test has loaded a loop.
PLAY = """
import gc, sys
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from analysis.exit_rule import Roll
from analysis.method import Entry, Passage, describe_all
from analysis.methods import DEFAULT_METHOD, load_method
from analysis.pictures import silhouette, thinned
from capture.messages import PackedLook
from capture.pipeline import Follower, recording_looks
from capture.playback import open_recording
from care.naming.blobs import from_blob, to_blob
from reidweb.rehearsal import rehearse_box, rehearse_worker

def loaded():
    loops = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    return {f"{loop.py_func.__name__}{types}" for loop in loops for types in loop.signatures}

rehearse_box(), Follower(), rehearse_worker(method := load_method(DEFAULT_METHOD))
rehearsed = loaded()
tracks = recording_looks(open_recording(Path(sys.argv[1])))
looks = [PackedLook.of(look).unpack() for track in tracks for look in track.looks]
[silhouette(thinned(look)) for look in looks]
stored = from_blob(to_blob(described := describe_all(method, looks)), len(described))
register = method.register({1: [method.template(stored)], 2: [method.template(stored[:1])]})
for key in range(3):
    register.judge(Entry(key, method.template(stored), 1, "Hall", 10.0 * key, 10.0 * key + 5), stored, 3)
    register.passed(key, Passage(key == 0, 10.0 * key))
    register.leaver(key, Roll([1, 2, 3])), register.in_doubt(key, Roll([1, 2, 3]))
print(*loaded() - rehearsed)
"""


def test_a_real_walk_needs_no_loop_that_the_rehearsal_did_not_load(walk_recording):
    played = subprocess.run([sys.executable, "-c", PLAY, walk_recording], capture_output=True, text=True, cwd=ROOT)
    assert (played.returncode, played.stdout.strip()) == (0, ""), played.stderr


def test_compiled_loops_that_a_power_cut_spoilt_are_set_aside_and_whole_ones_are_kept(tmp_path, capsys):
    (tmp_path / "loops.py").write_text("from analysis.arrays import kernel\n@kernel\ndef one():\n    return 1")
    run = [sys.executable, "-c", f"import sys; sys.path.append({str(tmp_path)!r}); import loops; loops.one()"]
    subprocess.run(run, check=True, cwd=ROOT)
    (index,), (code,) = (tmp_path.rglob(f"*.{suffix}") for suffix in ("nbi", "nbc"))
    code.write_bytes(bytes(code.stat().st_size))

    clear_damaged_loops([tmp_path])

    assert (index.exists(), f"Set aside {code}" in capsys.readouterr().err) == (True, True)
    subprocess.run(run, check=True, cwd=ROOT)

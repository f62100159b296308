"""Put a dummy through the compiled loops before any work is taken on, so that no real person waits for the compiler."""

import numpy as np

from analysis.exit_rule import Roll
from analysis.geometry import Floor, Lens
from analysis.look import Look
from analysis.method import Claim, Entry, Method, Passage, describe_all
from analysis.pictures import silhouette, thinned
from capture.cutout import cut_out
from capture.detection import Detection
from capture.doors.pushing import has_load
from capture.frame import Frame
from capture.messages import PackedLook

FLOOR, LENS, SHAPE = Floor.seen_from(1.0), Lens(200.0, 200.0, 40.0, 80.0), (160, 80)


def rehearse_box() -> None:
    """The detector and the floor do the rest as they are made."""
    _dummy()
    has_load(np.array([0, 2.0]), np.array([0, 1.0]), frame := _frame(), FLOOR, frame.depth_mm)


def rehearse_worker(method: Method) -> None:
    look = PackedLook.of(_dummy()).unpack()
    silhouette(thinned(look))
    if (descriptors := describe_all(method, [look, look])) is not None:
        template = method.template(descriptors)
        register = method.register({1: [template]})
        register.put(Entry("earlier", template, start_s=0.0, end_s=1.0), Claim())
        for key in ("coming", "going"):
            register.passed(key, Passage(key == "coming", 2.0))
            register.judge(Entry(key, template, start_s=2.0, end_s=3.0), descriptors, most_similar=1)
            register.leaver(key, Roll([1]))


def _frame() -> Frame:
    """A figure 1.75 m tall and 2.5 m away, in speckled clothes."""
    depth_mm = np.zeros(SHAPE, np.uint16)
    depth_mm[20:40, 32:48] = depth_mm[40:, 20:60] = 2500
    return Frame("", 0.0, depth_mm, np.random.default_rng(0).integers(60, 200, (*SHAPE, 3), np.uint8), LENS)


def _dummy() -> Look:
    frame, box = _frame(), (0, 0, SHAPE[1] - 1, SHAPE[0] - 1)
    torso, head = np.array([0, 1.2, 2.5]), np.array([0, 1.63, 2.5])
    return cut_out(frame, FLOOR, Detection(box, torso, head, 2.5, 1.75, lambda: frame.depth_mm > 0))

from dataclasses import replace

import pytest

from capture import health as health_module
from capture.health import Health
from tests.scenery import walker


@pytest.mark.parametrize(
    ("later", "has_floor", "word"),
    [
        (lambda frames: frames[1:], True, ""),
        (lambda frames: [], True, "no pictures"),
        (lambda frames: [frames[0]] * 20, True, "frozen"),
        (lambda frames: [replace(frame, depth_mm=frame.depth_mm * 0) for frame in frames], True, "covered"),
        (lambda frames: frames[1:], False, "floor"),
    ],
)
def test_a_camera_that_is_not_watching_says_why(monkeypatch, later, has_floor, word):
    frames, health, clock = list(walker(1, lit=False).frames()), Health(), [0.0]
    monkeypatch.setattr(health_module.time, "monotonic", lambda: clock[0])
    health.saw(frames[0], True)
    for clock[0], frame in enumerate(later(frames)[:12], 1):
        health.saw(frame, has_floor)
    clock[0] = 12

    assert word in health.fault
    assert bool(word) == bool(health.fault)

import pytest

from analysis.errors import UserError
from capture.cameras import DRIVERS, Driver, live
from capture.cameras.usb import plugged_in, warnings
from tests.support import error_line, reidweb


@pytest.mark.parametrize(
    ("fault", "words"),
    [("hang", "stopped answering"), ("crash", "crashed"), ("unplug", "unplugged"), ("freeze", "frozen")],
)
def test_a_fault_is_reported_and_the_camera_is_opened_again(monkeypatch, tmp_path, fault, words):
    monkeypatch.setitem(DRIVERS, "fake", Driver("Fake", "tests.cameras.fakes", ""))
    for limit, seconds in {"SILENT_S": 2, "FROZEN_S": 0.5, "REOPEN_S": 0}.items():
        monkeypatch.setattr(live, limit, seconds)
    faults = []
    frames = live.LiveCamera(f"fake:{tmp_path / fault}", faults.append).frames()

    after = next(frame for frame in frames if faults)
    frames.close()

    assert [words in message for message in faults] == [True]
    assert after.depth_mm[0, 0] == 1000


def test_a_missing_library_gives_the_command_that_installs_it(tmp_path):
    (tmp_path / "freenect2.py").write_text("raise ImportError('libfreenect2.so')")
    result = reidweb("record", tmp_path / "out", "--camera", "kinect2", env={"PYTHONPATH": str(tmp_path)})
    assert "reidweb install-driver kinect2" in error_line(result)


def test_an_unknown_kind_lists_the_known_ones():
    with pytest.raises(UserError, match="kinect1, kinect2"):
        live.LiveCamera("webcam")


def test_cameras_are_listed_with_a_warning_of_a_shared_controller(tmp_path):
    (devices := tmp_path / "devices").mkdir()
    for place, values in {
        "0000:00:14.0/usb1/1-1/1-1.3": ("045e", "02ae", "Xbox NUI Camera", "A1", "480"),
        "0000:00:14.0/usb2/2-1": ("045e", "02c4", "Xbox NUI Sensor", "B2", "5000"),
        "0000:03:00.0/usb3/3-1": ("8086", "0b5c", "Intel(R) RealSense(TM) Depth Camera 455", "C3", "480"),
        "0000:03:00.0/usb3/3-2": ("046d", "c077", "Mouse", "", "1.5"),
    }.items():
        (device := tmp_path / place).mkdir(parents=True)
        for name, value in zip(("idVendor", "idProduct", "product", "serial", "speed"), values, strict=True):
            (device / name).write_text(value + "\n")
        (devices / device.name).symlink_to(device)

    cameras = plugged_in(devices)
    shared, slow = warnings(cameras)

    assert [(camera.kind, camera.serial) for camera in cameras] == [
        ("kinect1", "A1"),
        ("kinect2", "B2"),
        ("realsense", "C3"),
    ]
    assert "2 cameras share the USB controller 0000:00:14.0" in shared
    assert "RealSense is not on USB 3" in slow

"""Real cameras. Each is one file with a `pictures(serial)` generator, and one line in DRIVERS."""

from typing import NamedTuple

from analysis.arrays import Colour, Depth
from analysis.geometry import Lens


class Picture(NamedTuple):
    """Unmirrored, with the colour registered to the depth."""

    depth_mm: Depth
    colour: Colour | None
    lens: Lens


class CameraFault(Exception):
    """Opening the camera again may cure it."""


class Driver(NamedTuple):
    title: str
    module: str
    usb: str  # a pattern for "vendor:product name"


DRIVERS = {
    "kinect1": Driver("Kinect v1", "capture.cameras.kinect1", r"045e:02(ae|bf)"),
    "kinect2": Driver("Kinect v2", "capture.cameras.kinect2", r"045e:02(c4|d8)"),
    "realsense": Driver("Intel RealSense", "capture.cameras.realsense", r"(8086|38e5):.*RealSense"),
    "orbbec": Driver("Orbbec Femto", "capture.cameras.orbbec", r"2bc5:06(35|38|68|69|6b)"),
}
WAIT_S = 3.0  # for a frame, inside a driver

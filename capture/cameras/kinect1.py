"""Kinect v1, through libfreenect's C interface."""

import ctypes
import ctypes.util
from collections.abc import Iterator
from ctypes import byref, c_int, c_int8, c_int16, c_int32, c_long, c_uint32, c_void_p
from typing import Any

import numpy as np

from analysis.arrays import Depth
from analysis.geometry import Lens
from capture.cameras import CameraFault, Picture

SHAPE = 480, 640
CAMERA_ONLY, MEDIUM, VIDEO_RGB, DEPTH_11BIT, DEPTH_REGISTERED = 2, 1, 0, 0, 4
# The library does not give the colour camera's focal length, which registered depth takes on. These are nominal.
COLOUR_LENS, DEPTH_LENS = Lens(525.0, 525.0, 319.5, 239.5), Lens(575.8, 575.8, 319.5, 239.5)
RAW_TO_INVERSE_M = -0.0030711, 3.33095  # the usual straight-line fit of raw disparity
FARTHEST_M = 10

Callback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint32)


class Mode(ctypes.Structure):
    _fields_ = [
        *((name, c_int32) for name in ("reserved", "resolution", "format", "bytes")),
        *((name, c_int16) for name in ("width", "height")),
        *((name, c_int8) for name in ("data_bits", "padding_bits", "framerate", "is_valid")),
    ]


def load_library() -> Any:
    # By its soname, so that fakenect can put its own first on the search path.
    if (soname := ctypes.util.find_library("freenect")) is None:
        raise ImportError("libfreenect")
    library = ctypes.CDLL(soname)
    library.freenect_find_depth_mode.restype = library.freenect_find_video_mode.restype = Mode
    return library


def pictures(serial: str | None) -> Iterator[Picture]:
    library, context, device = load_library(), c_void_p(), c_void_p()
    # Debian's fakenect has no calibration: it replays raw disparity, with which no colour lines up.
    registered = hasattr(library, "freenect_copy_registration")
    _check(library.freenect_init(byref(context), None), "USB could not be opened")
    library.freenect_select_subdevices(context, CAMERA_ONLY)
    if serial:
        opened = library.freenect_open_device_by_camera_serial(context, byref(device), serial.encode())
    else:
        opened = library.freenect_open_device(context, byref(device), c_int(0))
    _check(opened, "it is not plugged in, has no power, or is in use")
    latest: dict[str, bytes] = {}
    on_depth = Callback(lambda _, data, __: latest.update(depth=ctypes.string_at(data, 2 * SHAPE[0] * SHAPE[1])))
    on_video = Callback(lambda _, data, __: latest.update(video=ctypes.string_at(data, 3 * SHAPE[0] * SHAPE[1])))
    try:
        depth_mode = library.freenect_find_depth_mode(MEDIUM, DEPTH_REGISTERED if registered else DEPTH_11BIT)
        _check(library.freenect_set_depth_mode(device, depth_mode), "it refused the depth mode")
        _check(
            library.freenect_set_video_mode(device, library.freenect_find_video_mode(MEDIUM, VIDEO_RGB)),
            "it refused RGB",
        )
        library.freenect_set_depth_callback(device, on_depth)
        library.freenect_set_video_callback(device, on_video)
        _check(library.freenect_start_depth(device), "its depth stream did not start")
        _check(library.freenect_start_video(device), "its colour stream did not start")
        while True:
            _check(library.freenect_process_events_timeout(context, (c_long * 2)(1, 0)), "it was unplugged")
            if "depth" in latest:
                depth = np.frombuffer(latest.pop("depth"), np.uint16).reshape(SHAPE)
                colour = np.frombuffer(latest["video"], np.uint8).reshape(*SHAPE, 3) if "video" in latest else None
                yield (
                    Picture(depth, colour, COLOUR_LENS)
                    if registered
                    else Picture(_millimetres(depth), None, DEPTH_LENS)
                )
    finally:
        library.freenect_close_device(device)
        library.freenect_shutdown(context)


def _millimetres(raw: Depth) -> Depth:
    inverse = raw * RAW_TO_INVERSE_M[0] + RAW_TO_INVERSE_M[1]
    return np.where(inverse > 1 / FARTHEST_M, 1000 / np.maximum(inverse, 1 / FARTHEST_M) + 0.5, 0).astype(np.uint16)


def _check(result: int, why: str) -> None:
    if result < 0:
        raise CameraFault(why)

"""Kinect v2, through the `freenect2` binding of libfreenect2."""

import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.geometry import Lens
from capture.cameras import WAIT_S, CameraFault, Picture

WIDTH = 512


def pictures(serial: str | None) -> Iterator[Picture]:
    if not os.environ.get("DISPLAY"):  # The default decoder is OpenGL, which needs a screen.
        os.environ.setdefault("LIBFREENECT2_PIPELINE", "cpu")
    import freenect2

    try:
        handle = serial and freenect2.lib.freenect2_open_device_by_serial(freenect2._get_freenect2(), serial.encode())
        device = freenect2.Device(handle if serial else None)
    except freenect2.NoDeviceError:
        raise CameraFault("it is not plugged into USB 3, has no power, or is in use") from None
    latest, arrived = {}, threading.Event()

    def keep_latest(kind: Any, frame: Any) -> None:
        """The binding's own queue keeps the oldest frames when it fills."""
        latest[kind] = frame
        if kind == freenect2.FrameType.Depth and freenect2.FrameType.Color in latest:
            arrived.set()

    device.start(keep_latest)  # A failure shows only as silence.
    try:
        ir = device.ir_camera_params
        lens = Lens(ir.fx, ir.fy, WIDTH - 1 - ir.cx, ir.cy)
        while arrived.wait(WAIT_S):
            arrived.clear()
            depth, colour = device.registration.apply(
                latest[freenect2.FrameType.Color], latest[freenect2.FrameType.Depth]
            )
            channels = [2, 1, 0] if colour.format == freenect2.FrameFormat.BGRX else [0, 1, 2]
            # The camera's pictures are mirrored.
            depth_mm = (
                np.nan_to_num(depth.to_array()[:, ::-1], nan=0, posinf=0).clip(0, 65535).round().astype(np.uint16)
            )
            rgb = np.ascontiguousarray(colour.to_array()[:, ::-1, channels])
            for frame in (depth, colour):  # `apply` never frees what it returns.
                freenect2.lib.freenect2_frame_dispose(frame._c_object)
            yield Picture(depth_mm, rgb, lens)
        raise CameraFault("it has stopped sending")
    finally:
        device.stop()
        device.close()

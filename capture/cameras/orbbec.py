"""Orbbec Femto Bolt and Mega, over USB, through `pyorbbecsdk2`."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from analysis.geometry import Lens
from capture.cameras import WAIT_S, CameraFault, Picture

FPS = 15
DEPTH_SIZE, COLOUR_SIZE = (640, 576), (1280, 720)


def pictures(serial: str | None) -> Iterator[Picture]:
    import pyorbbecsdk as ob

    try:
        context = ob.Context()
        context.enable_net_device_enumeration(False)  # or it broadcasts on the home's network
        devices = context.query_devices()
        if not devices.get_count():
            raise CameraFault("it is not plugged in")
        device = devices.get_device_by_serial_number(serial) if serial else devices.get_device_by_index(0)
        for mirror in (ob.OBPropertyID.OB_PROP_DEPTH_MIRROR_BOOL, ob.OBPropertyID.OB_PROP_COLOR_MIRROR_BOOL):
            if device.is_property_supported(mirror, ob.OBPermissionType.PERMISSION_WRITE):
                device.set_bool_property(mirror, False)
        pipeline, config = ob.Pipeline(device), ob.Config()
        config.enable_video_stream(ob.OBStreamType.DEPTH_STREAM, *DEPTH_SIZE, FPS, ob.OBFormat.Y16)
        config.enable_video_stream(ob.OBStreamType.COLOR_STREAM, *COLOUR_SIZE, FPS, ob.OBFormat.RGB)
        pipeline.enable_frame_sync()
        pipeline.start(config)
        try:
            yield from _stream(pipeline, ob.AlignFilter(align_to_stream=ob.OBStreamType.DEPTH_STREAM))
        finally:
            pipeline.stop()
    except (ob.OBError, RuntimeError) as error:
        raise CameraFault(str(error)) from error


def _stream(pipeline: Any, align: Any) -> Iterator[Picture]:
    maps = None
    while (frames := pipeline.wait_for_frames(round(WAIT_S * 1000))) is not None:
        if (depth := frames.get_depth_frame()) is None:
            continue
        aligned = align.process(frames) if frames.get_color_frame() is not None else None
        colour = None if aligned is None else aligned.as_frame_set().get_color_frame()
        profile, shape = depth.get_stream_profile().as_video_stream_profile(), (depth.get_height(), depth.get_width())
        lens = profile.get_intrinsic()
        if maps is None:  # This wide lens bends straight lines, and everything downstream assumes a pinhole.
            matrix, bend = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]), profile.get_distortion()
            terms = np.array([bend.k1, bend.k2, bend.p1, bend.p2, bend.k3, bend.k4, bend.k5, bend.k6])
            maps = cv2.initUndistortRectifyMap(matrix, terms, np.eye(3), matrix, shape[::-1], cv2.CV_32FC1)
        raw = cv2.remap(np.frombuffer(depth.get_data(), np.uint16).reshape(shape), *maps, cv2.INTER_NEAREST)
        rgb = None
        if colour is not None:
            rgb = np.asarray(
                cv2.remap(np.frombuffer(colour.get_data(), np.uint8).reshape(*shape, 3), *maps, cv2.INTER_LINEAR),
                np.uint8,
            )
        depth_mm = np.rint(raw * depth.get_depth_scale()).clip(0, 65535).astype(np.uint16)
        yield Picture(depth_mm, rgb, Lens(lens.fx, lens.fy, lens.cx, lens.cy))
    raise CameraFault("it has stopped sending")

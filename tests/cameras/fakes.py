"""Stand-ins at the edge of two bindings, written from their sources, and a driver that misbehaves on request."""

import enum
import os
import time
from pathlib import Path
from types import SimpleNamespace as Thing

import numpy as np

from analysis.geometry import Lens
from capture.cameras import CameraFault, Picture


def scene(shape):
    """As a person facing the room sees it: near and red on the left, far and blue on the right."""
    left = np.arange(shape[1]) < shape[1] // 4
    depth_mm, colour = np.where(left, 1000, 3000) * np.ones(shape), np.zeros((*shape, 3), np.uint8)
    colour[:, left, 0], colour[:, ~left, 2] = 200, 200
    return depth_mm, colour


def freenect2(plugged=True):
    """Version 0.2.3: mirrored float millimetres, BGRX colour, and outputs that the caller must free."""
    kinds, formats = enum.Enum("FrameType", "Color Ir Depth"), enum.Enum("FrameFormat", "Float BGRX RGBX")
    unfreed = set()

    class NoDeviceError(RuntimeError):
        pass

    def frame(array, format):
        unfreed.add(handle := object())
        return Thing(to_array=lambda: array, format=format, _c_object=handle)

    def apply(rgb, depth):
        assert (rgb, depth) == ("colour", "depth")
        depth_mm, colour = (array[:, ::-1] for array in scene((424, 512)))
        depth_mm[0, :3] = np.nan, np.inf, -1
        bgrx = np.dstack([colour[..., ::-1], colour[..., :1]])
        return frame(depth_mm.astype(np.float32), formats.Float), frame(bgrx, formats.BGRX)

    class Device:
        registration = Thing(apply=apply)

        def __init__(self, c_object=None):
            if not plugged:
                raise NoDeviceError

        def start(self, frame_listener=None):
            self.ir_camera_params = Thing(fx=365.0, fy=365.0, cx=250.0, cy=205.0)
            for kind, content in ((kinds.Color, "colour"), (kinds.Ir, "infrared"), (kinds.Depth, "depth")):
                frame_listener(kind, content)

        stop = close = lambda self: None

    library = Thing(freenect2_frame_dispose=unfreed.remove)
    return Thing(
        Device=Device, NoDeviceError=NoDeviceError, FrameType=kinds, FrameFormat=formats, lib=library, unfreed=unfreed
    )


def pyorbbecsdk():
    """Version 2.1.2: mirrored until told otherwise, depth in its own unit, and a frame may be missing from a set."""
    state = {"network": True, "OB_PROP_DEPTH_MIRROR_BOOL": True, "OB_PROP_COLOR_MIRROR_BOOL": True}
    depth_mm, colour = scene((576, 640))
    straight = Thing(**dict.fromkeys(("k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2"), 0.0))
    profile = Thing(
        get_intrinsic=lambda: Thing(fx=504.0, fy=504.0, cx=320.0, cy=288.0), get_distortion=lambda: straight
    )

    def frame(array, mirror):
        return Thing(
            get_data=lambda: np.ascontiguousarray(array[:, ::-1] if state[mirror] else array).view(np.uint8).ravel(),
            get_width=lambda: 640,
            get_height=lambda: 576,
            get_depth_scale=lambda: 0.5,
            get_stream_profile=lambda: Thing(as_video_stream_profile=lambda: profile),
        )

    depth = frame((2 * depth_mm).astype(np.uint16), "OB_PROP_DEPTH_MIRROR_BOOL")
    aligned = Thing(as_frame_set=lambda: Thing(get_color_frame=lambda: frame(colour, "OB_PROP_COLOR_MIRROR_BOOL")))
    sets = iter([(None, "unaligned"), (depth, "unaligned"), (depth, None)])

    def wait_for_frames(timeout_ms):
        pair = next(sets, None)
        return pair and Thing(get_depth_frame=lambda: pair[0], get_color_frame=lambda: pair[1])

    def nothing(*_):
        return None

    def names(words):
        return Thing(**{word: word for word in words.split()})

    device = Thing(is_property_supported=lambda *_: True, set_bool_property=state.__setitem__)
    devices = Thing(get_count=lambda: 1, get_device_by_index=lambda _: device)
    return Thing(
        state=state,
        Context=lambda: Thing(
            enable_net_device_enumeration=lambda on: state.update(network=on), query_devices=lambda: devices
        ),
        Pipeline=lambda _: Thing(
            enable_frame_sync=nothing, start=nothing, stop=nothing, wait_for_frames=wait_for_frames
        ),
        Config=lambda: Thing(enable_video_stream=nothing),
        AlignFilter=lambda align_to_stream: Thing(process=lambda _: aligned),
        OBError=type("OBError", (Exception,), {}),
        OBPropertyID=names("OB_PROP_DEPTH_MIRROR_BOOL OB_PROP_COLOR_MIRROR_BOOL"),
        OBPermissionType=names("PERMISSION_WRITE"),
        OBStreamType=names("DEPTH_STREAM COLOR_STREAM"),
        OBFormat=names("Y16 RGB"),
    )


def pictures(serial):
    """`serial` is a path named for a fault, which happens only the first time that it is opened."""
    marker, lens = Path(serial), Lens(100, 100, 32, 32)
    fault = None if marker.exists() else marker.name
    marker.touch()
    for number in range(10_000):
        time.sleep(0.07)
        if number > 1 and fault == "hang":
            time.sleep(3600)
        if number > 1 and fault == "crash":
            os._exit(1)
        if number > 1 and fault == "unplug":
            raise CameraFault("it was unplugged")
        yield Picture(np.full((64, 64), 1000 + number * (fault != "freeze"), np.uint16), None, lens)

"""Intel RealSense D400 cameras, through `pyrealsense2`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from analysis.geometry import Lens
from capture.cameras import WAIT_S, CameraFault, Picture

WIDTH, HEIGHT, FPS = 640, 480, 15


def pictures(serial: str | None) -> Iterator[Picture]:
    """`serial` may also be a file that RealSense's own tools recorded."""
    import pyrealsense2 as rs

    pipeline, config = rs.pipeline(), rs.config()
    if serial and Path(serial).is_file():
        config.enable_device_from_file(serial)
    else:
        if serial:
            config.enable_device(serial)
        config.enable_stream(rs.stream.depth, WIDTH, HEIGHT, rs.format.z16, FPS)
        config.enable_stream(rs.stream.color, WIDTH, HEIGHT, rs.format.rgb8, FPS)
    try:
        pipeline.start(config)
        # Colour is moved to the depth, whose view is the wider of the two.
        align = rs.align(rs.stream.depth)
        try:
            while True:
                frames = pipeline.wait_for_frames(round(WAIT_S * 1000))
                frames = align.process(frames) if frames.get_color_frame() and frames.get_depth_frame() else frames
                depth, colour = frames.get_depth_frame(), frames.get_color_frame()
                if depth:
                    lens = depth.profile.as_video_stream_profile().intrinsics
                    depth_mm = np.rint(np.asarray(depth.get_data()) * (depth.get_units() * 1000)).clip(0, 65535)
                    rgb = np.array(colour.get_data()) if colour else None
                    yield Picture(depth_mm.astype(np.uint16), rgb, Lens(lens.fx, lens.fy, lens.ppx, lens.ppy))
        finally:
            pipeline.stop()
    except RuntimeError as error:
        raise CameraFault(str(error)) from error

"""Descriptors as they are stored: rows of little-endian 16-bit floats, which halve most of what a site holds."""

import numpy as np

from analysis.arrays import Floats


def to_blob(descriptors: Floats) -> bytes:
    return descriptors.astype("<f2").tobytes()


def from_blob(blob: bytes | memoryview, rows: int) -> Floats:
    return np.frombuffer(blob, "<f2").reshape(rows, -1).astype(np.float32)

"""Descriptors as they are stored: rows of little-endian 32-bit floats."""

import numpy as np

from analysis.arrays import Floats


def to_blob(descriptors: Floats) -> bytes:
    return descriptors.astype("<f4").tobytes()


def from_blob(blob: bytes | memoryview, rows: int) -> Floats:
    return np.frombuffer(blob, "<f4").reshape(rows, -1)

"""The array types that the vision code shares, and the decorator for its compiled loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Depth = NDArray[np.uint16]  # (rows, columns), millimetres along the optical axis, 0 for no reading
Colour = NDArray[np.uint8]  # (rows, columns, 3), RGB
Box = tuple[int, int, int, int]  # left, top, right, bottom in pixels, all inclusive

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, freedoms: set[str] | bool = False) -> Function:
    """Compile a loop, keep the result on disk, and let other threads run meanwhile."""
    import numba  # Not at the top: the web server needs the types above but no compiler.

    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=freedoms)(function))


def wide_kernel(function: Function) -> Function:
    """One whose sums may be reordered, so that many terms are added at once."""
    return kernel(function, {"reassoc", "contract", "arcp", "nsz"})

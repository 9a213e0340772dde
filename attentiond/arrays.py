"""Array types, and the one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""Height by width by 3, BGR, uint8."""

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a hot loop once, cache it on disk, and let it run without the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))


def frozen(array: Array) -> Array:
    """Make an array read-only, so that a message can carry it to another thread."""
    array.flags.writeable = False
    return array

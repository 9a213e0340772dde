"""Array types, and the one way in which hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""Height by width by 3, BGR, uint8."""

F = TypeVar("F", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """A cache saves time and no more. One that a power cut has torn, or a full disk, must not keep a robot down."""

    def load_overload(self, *signature: Any) -> Any:
        try:
            return super().load_overload(*signature)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *compiled: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(*compiled)


def kernel(function: F) -> F:
    """Compile a hot loop once, cache it on disk, and let it run without the GIL."""
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # nowhere to write: it is compiled at each start
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def frozen(array: Array) -> Array:
    """Make an array read-only, so that a message can carry it to another thread."""
    array.flags.writeable = False
    return array

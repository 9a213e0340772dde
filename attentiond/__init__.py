"""The attention system of a social robot.

Names load when they are first used, so that a client starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from attentiond.errors import AttentiondError

if TYPE_CHECKING:
    from attentiond.client import Client
    from attentiond.faces.still import find_people
    from attentiond.prediction.attention import attention_map

__all__ = ["AttentiondError", "Client", "attention_map", "find_people"]

_HOMES = {
    "Client": "attentiond.client",
    "attention_map": "attentiond.prediction.attention",
    "find_people": "attentiond.faces.still",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'attentiond' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__

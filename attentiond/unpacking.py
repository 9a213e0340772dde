"""Unpacks a client's bytes, within limits that keep even a malformed command quick to check."""

from contextlib import suppress
from typing import Any

import msgpack

from attentiond.errors import AttentiondError
from attentiond.protocol import MAX_COMMAND_BYTES, MAX_FRAME_BYTES

MAX_VALUES = 256
"""In all its maps and lists. Each wrong one costs an error: 64 KiB of them would hold the loop up for 200 ms."""


def unpack_command(payload: bytes | memoryview) -> Any:
    if len(payload) <= MAX_COMMAND_BYTES:
        try:
            return _unpack(payload)
        except (ValueError, TypeError) as error:
            raise AttentiondError(f"a command must be one msgpack map: {str(error) or type(error).__name__}") from error
    with suppress(ValueError, TypeError):
        # Only a picture may be larger, in a flat map, which takes no longer to unpack than to copy.
        fields = _unpack(payload) if len(payload) <= MAX_FRAME_BYTES else {}
        flat = isinstance(fields, dict) and not any(isinstance(value, dict | list) for value in fields.values())
        if flat and fields.get("command") in ("frame", "Frame", "FRAME"):
            return fields
    raise AttentiondError(
        f"a command may have {MAX_COMMAND_BYTES} bytes, or a frame {MAX_FRAME_BYTES} with its image as bytes, "
        f"and this one has {len(payload)}"
    )


def _unpack(payload: bytes | memoryview) -> Any:
    values = 0

    def counted(container: Any) -> Any:
        nonlocal values
        if (values := values + len(container)) > MAX_VALUES:
            raise ValueError(f"it holds more than {MAX_VALUES} values")
        if isinstance(container, dict) and not all(isinstance(key, str) for key in container):
            raise ValueError("its keys must be text")
        return container

    return msgpack.unpackb(
        payload,
        list_hook=counted,
        object_hook=counted,
        max_array_len=MAX_VALUES,
        max_map_len=MAX_VALUES,
        max_str_len=MAX_COMMAND_BYTES,
        max_ext_len=0,
    )

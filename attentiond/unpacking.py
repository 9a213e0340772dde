"""Unpacks a client's bytes, within limits that keep even a malformed command quick to check."""

from contextlib import suppress
from typing import Any

import msgpack

from attentiond.errors import AttentiondError
from attentiond.protocol import MAX_COMMAND_BYTES, MAX_FRAME_BYTES

MAX_VALUES = 256
"""In all its maps and lists. Each wrong one costs an error: 64 KiB of them would hold the loop up for 200 ms."""
MAX_FRAME_FIELDS, MAX_FIELD_BYTES = 16, 256
LENGTH_BYTES = {0xC4: 1, 0xC5: 2, 0xC6: 4}
"""By the first byte of each of msgpack's formats for bytes."""


def unpack_command(payload: bytes | memoryview) -> Any:
    if len(payload) <= MAX_COMMAND_BYTES:
        try:
            return _unpack(payload)
        except (ValueError, TypeError) as error:
            raise AttentiondError(f"a command must be one msgpack map: {str(error) or type(error).__name__}") from error
    with suppress(ValueError, TypeError, IndexError, msgpack.UnpackException):
        fields = _unpack_flat(memoryview(payload)) if len(payload) <= MAX_FRAME_BYTES else {}
        if fields.get("command") in ("frame", "Frame", "FRAME"):
            return fields
    raise AttentiondError(
        f"a command may have {MAX_COMMAND_BYTES} bytes, or a frame {MAX_FRAME_BYTES} with its image as bytes, "
        f"and this one has {len(payload)}"
    )


def _unpack_flat(rest: memoryview) -> dict[str, Any]:
    """A flat map, with its `image` left where it is. msgpack would copy a 4K one, and hold the GIL for 7 to 19 ms."""

    def take(read: Any = msgpack.Unpacker.unpack) -> Any:
        nonlocal rest
        unpacker = msgpack.Unpacker(max_buffer_size=MAX_FIELD_BYTES)
        unpacker.feed(rest[:MAX_FIELD_BYTES])
        value, rest = read(unpacker), rest[unpacker.tell() :]
        return value

    fields = {}
    for _ in range(min(take(msgpack.Unpacker.read_map_header), MAX_FRAME_FIELDS)):
        if (key := take()) == "image" and rest[0] in LENGTH_BYTES:
            start = 1 + LENGTH_BYTES[rest[0]]
            if (end := start + int.from_bytes(rest[1:start])) > len(rest):
                raise ValueError("the image is cut off")
            fields[key], rest = rest[start:end], rest[end:]
        else:
            fields[key] = take()
    if rest or not all(isinstance(key, str) and not isinstance(value, dict | list) for key, value in fields.items()):
        raise ValueError("it is no flat map")
    return fields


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

"""Relative paths in a config file start from that file's folder, so that a service finds them too."""

import os
from pathlib import Path
from typing import Any

PATHS = {("camera", "calibration"), ("models", "folder")}
FILES_OR_NAMES = {("camera", "source"), ("microphone", "source")}
"""These name a device or a stream, unless there is such a file."""


def anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    return {
        section: {key: _anchored((section.lower(), key.lower()), value, folder) for key, value in keys.items()}
        if isinstance(keys, dict)
        else keys
        for section, keys in table.items()
    }


def _anchored(key: tuple[str, str], value: Any, folder: Path) -> Any:
    if not isinstance(value, str) or value.startswith("~"):
        return value
    beside = folder.absolute() / value
    if key in FILES_OR_NAMES:
        is_word = value.isdecimal() or value.lower() in ("bus", "none")
        return str(beside) if not is_word and os.path.isfile(beside) else value  # noqa: PTH113 (Path's can raise)
    # What is found only from the working directory is still found.
    only_here = os.path.exists(value) and not os.path.exists(beside)  # noqa: PTH110
    return str(beside) if key in PATHS and not only_here else value

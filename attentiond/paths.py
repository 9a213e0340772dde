"""Relative paths in a config file start from that file's folder, so that a service finds them too."""

import os
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

FILES_OR_NAMES = {("camera", "source"), ("microphone", "source")}
"""These name a device or a stream, unless there is such a file."""


def anchored(table: dict[str, Any], folder: Path, config: type[BaseModel]) -> dict[str, Any]:
    """A key holds a path if its type says so."""
    paths = {("camera", "calibration")} | {
        (section, key)
        for section, part in config.model_fields.items()
        for key, field in getattr(part.annotation, "model_fields", {}).items()
        if Path in (field.annotation, *get_args(field.annotation))
    }

    def anchor(key: tuple[str, str], value: Any) -> Any:
        if not isinstance(value, str) or value.startswith("~"):
            return value
        # Unlike Path's methods, these never raise, whatever the text.
        beside, exists, is_file = str(folder.absolute() / value), os.path.exists, os.path.isfile
        if key in FILES_OR_NAMES:
            return (
                beside if is_file(beside) and not value.isdecimal() and value.lower() not in ("bus", "none") else value
            )
        # What is found only from the working directory is still found.
        return beside if key in paths and (exists(beside) or not exists(value)) else value

    return {
        section: {key: anchor((section.lower(), key.lower()), value) for key, value in keys.items()}
        if isinstance(keys, dict)
        else keys
        for section, keys in table.items()
    }

"""What a check says."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    words: str
    fix: str = ""
    config: Mapping[str, object] = field(default_factory=dict)
    """The dotted keys that would put what was found to use."""


Findings = Iterator[Finding]


def forbidden(device: str | Path) -> Finding | None:
    """If a device is there, and this user may not use it."""
    path = Path(device)
    if not path.exists() or os.access(path, os.R_OK | os.W_OK):
        return None
    try:
        group = path.group()
    except KeyError:
        group = str(path.stat().st_gid)  # as in a container
    fix = f"sudo usermod -aG {group} $USER, and log in again"
    if group == "root":
        fix = "give it a group with a udev rule, as deploy/70-attentiond.rules does"
    return Finding("FAIL", f"you may not use {path}", fix)


def lasting_name(device: str, folder: Path) -> str:
    """Devices are numbered as they appear. The links in a by-id folder stay the same through a replug."""
    return next((str(link) for link in sorted(folder.glob("*")) if link.resolve() == Path(device).resolve()), device)

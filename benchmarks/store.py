"""The current result of each benchmark: a small file in the repository, which says what it was measured on."""

import hashlib
import json
import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from attentiond.cli.executor import usable_cores

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "benchmarks" / "results"
SOURCE = ("attentiond", "actors", "drivers", ":(glob)benchmarks/*.py", "tests/fakes", "tests/rigs", "constraints.txt")
"""What a figure can depend on, as git names paths. The results and the page are not part of it."""
FORMAT = 1
DIGITS = 5
"""Significant ones: enough that rounding decides no goal."""

Result = dict[str, Any]


def save(folder: Path, name: str, figures: dict[str, Any], **stamp: object) -> None:
    exact = json.dumps({"format": FORMAT, **stamp, "figures": figures}, default=lambda number: number.item())
    rounded = json.loads(
        exact, parse_float=lambda text: float(f"{float(text):.{DIGITS}g}"), parse_constant=lambda _: None
    )
    text = re.sub(r"\[[^][{}\"]*\]", lambda pair: json.dumps(json.loads(pair[0])), json.dumps(rounded, indent=1))
    (draft := folder / f"{name}.part").write_text(text + "\n", encoding="utf-8")
    draft.replace(folder / f"{name}.json")


def mark_failed(folder: Path, name: str) -> None:
    """Earlier figures stay, but must not pass for those of a daemon that now crashes."""
    if earlier := stored(folder).get(name):
        save(folder, name, **earlier | {"source": None, "failed_at": commit()})


def stored(folder: Path = RESULTS) -> dict[str, Result]:
    return {path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))}


def source_digest() -> str:
    digest = hashlib.sha256()
    for name in sorted(_git("ls-files", "--cached", "--others", "--exclude-standard", "--", *SOURCE).splitlines()):
        if (ROOT / name).exists():
            digest.update(name.encode() + (ROOT / name).read_bytes())
    return digest.hexdigest()[:12]


def commit() -> str:
    """With a plus if the source has changed since."""
    return _git("rev-parse", "--short", "HEAD") + "+" * bool(_git("status", "--porcelain", "--", *SOURCE))


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    python = ".".join(platform.python_version_tuple()[:2])
    return f"{usable_cores()} cores of {model[1] if model else platform.machine()}, with Python {python}"


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()

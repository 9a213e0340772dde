"""Runs the checks, prints what they find, and writes a first config from it."""

from collections.abc import Iterable
from pathlib import Path

import click

from attentiond.assignments import parse_assignments
from attentiond.cli.doctor import machine, sensors, servos
from attentiond.cli.doctor.findings import Finding
from attentiond.config import load_config
from attentiond.config_editing import with_values
from attentiond.errors import AttentiondError
from attentiond.redaction import redacted

CHECKS = {
    "camera": sensors.cameras,
    "microphone": sensors.microphones,
    "head": servos.servos,
    "models": machine.models,
}
PREAMBLE = """\
# Written by attentiond doctor. Every key has a default: docs/configuration.md lists them all.
# With a head, set its limits to what it clears, and then run attentiond calibrate --write.
"""
CAUTIOUS_LIMITS_DEG = {"pan": 60, "tilt": 20}
"""A first config knows nothing of the brackets and cables that the head may run into."""


def examine(config_file: Path | None, settings: tuple[str, ...], write: Path | None) -> bool:
    """Whether nothing failed."""
    if write and (write.exists() or write.is_symlink()):
        raise AttentiondError(f"{write} exists, and doctor writes only a new file")
    if write and config_file:
        raise AttentiondError("--write makes a first config, so it does not go with --config")
    try:
        config = load_config(config_file, settings)
    except AttentiondError as error:
        _tell("config", Finding("FAIL", str(error), "docs/configuration.md lists every key"))
        return False
    findings = []
    if config_file:
        _tell("config", Finding("ok", f"{config_file} is valid"))
    for part, check in CHECKS.items():
        for finding in check(config):
            _tell(part, finding)
            findings.append(finding)
    if write:
        write_first_config(write, settings, findings)
        # With an axis reversed, the head would turn away from whatever it looks at.
        step = "calibrate --write" if load_config(write).head.driver == "dynamixel" else "run"
        click.echo(f"Wrote {write}. Next: attentiond {step} --config {write}")
    return all(finding.verdict != "FAIL" for finding in findings)


def write_first_config(path: Path, settings: Iterable[str], findings: Iterable[Finding]) -> None:
    """The first device of each kind that was found, and then the settings."""
    values: dict[str, object] = {}
    for finding in findings:
        if not {key.partition(".")[0] for key in finding.config} & {key.partition(".")[0] for key in values}:
            values |= finding.config
    for name, limit_deg in CAUTIOUS_LIMITS_DEG.items():
        if f"head.{name}.id" in values:
            values |= {f"head.{name}.min_deg": -limit_deg, f"head.{name}.max_deg": limit_deg}
    values |= dict(_dotted(parse_assignments(settings)))
    text = with_values(PREAMBLE, values)
    try:
        path.touch(0o600 if redacted(text) != text else 0o666, exist_ok=False)  # a camera's URL may hold a password
    except OSError as error:
        raise AttentiondError(f"cannot write {path}: {error.strerror}") from error
    path.write_text(text, encoding="utf-8")


def _dotted(table: dict[str, object], prefix: str = "") -> Iterable[tuple[str, object]]:
    for key, value in table.items():
        yield from (
            _dotted(value, f"{prefix}{key.lower()}.") if isinstance(value, dict) else [(prefix + key.lower(), value)]
        )


def _tell(part: str, finding: Finding) -> None:
    click.echo(f"{finding.verdict:5}{part:12}{redacted(finding.words)}")
    if finding.fix:
        click.echo(f"{'':17}fix: {finding.fix}")

"""The config that goes into a recording, and the config that a rerun gets."""

from typing import Any

from attentiond.assignments import overlay
from attentiond.config import Config
from attentiond.validation import validate

Sections = dict[str, Any]

OF_THE_MACHINE = frozenset(("bus", "dashboard", "models", "log"))
"""These sections change no decision, and hold the tokens and keys. They are never recorded."""
OF_THE_RIG = ("camera", "microphone", "head")
FIXED = {
    "camera": ("rotate_deg", "width", "height", "fps"),
    "microphone": ("source", "channels", "rate_hz"),
    "head": ("driver",),
}
"""These had done their work by the time that the data was recorded."""


def recorded_sections(config: Config) -> Sections:
    """With every default spelled out, since defaults change. No source is named: any part of a URL may be a secret."""
    config = config.hearing_from("recording" if config.microphone.in_use else None)
    left_out: dict[str, Any] = {**dict.fromkeys(OF_THE_MACHINE, True), "camera": {"source"}, "head": {"port"}}
    sections = config.model_dump(mode="json", exclude=left_out, exclude_none=True)
    sections["microphone"].pop("preset", None)
    if not config.head.tilts:
        sections["head"]["tilt"] = False
    return sections


def only_of_the_machine(given: Sections) -> bool:
    return bool(given) and {name.lower() for name in given} <= OF_THE_MACHINE


def rerun_configs(recorded: Config, given: Sections, afresh: bool) -> tuple[Config, Config, list[str]]:
    """The config as recorded, the other one, and the keys that were given in vain.

    What is given lies over the recorded config or, `afresh`, over the recorded rig and the defaults.
    """
    below = {name: keys for name, keys in recorded_sections(recorded).items() if name in OF_THE_RIG or not afresh}
    microphone = overlay({"microphone": {}}, given)["microphone"]
    if isinstance(microphone, dict) and "preset" in map(str.lower, microphone):
        for key in ("channels", "positions_m", "baffle"):  # or they would win over the preset's
            del below["microphone"][key]
    asked = validate(Config, overlay(below, given), "config")

    rig, in_vain = {}, []
    for name, keys in FIXED.items():
        old, new = getattr(recorded, name), getattr(asked, name)
        kept = {key: getattr(old, key) for key in keys if key != "source" or not asked.microphone.switched_off}
        in_vain += [f"{name}.{key}" for key in kept if key != "source" and kept[key] != getattr(new, key)]
        rig[name] = new.model_copy(update=kept)
    other = validate(Config, dict(asked) | rig, "config")
    return recorded.model_copy(update={name: getattr(other, name) for name in OF_THE_MACHINE}), other, in_vain

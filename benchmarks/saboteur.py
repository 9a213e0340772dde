"""The daemon, with one more command, `sabotage`: it makes a part raise or hang, or steps this process's wall clock."""

import threading
import time
from collections.abc import Callable
from typing import Any

from attentiond.cli.main import main
from attentiond.cli.process import prepare_process

prepare_process()

from actors.bus import Bus  # noqa: E402
from actors.narrator import Narrator  # noqa: E402
from actors.servo import Servo  # noqa: E402
from actors.wiring import WIRING  # noqa: E402
from attentiond.cli import run  # noqa: E402
from attentiond.commands import COMMANDS, Command  # noqa: E402


class Sabotage(Command):
    raises: str | None = None
    hangs: str | None = None
    """A part, or nil to end that trouble."""
    clock_s: float = 0.0
    """How far the wall clock is off."""


trouble = Sabotage()


class SabotagedBus(Bus):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.handlers[Sabotage] = lambda command: globals().update(trouble=command)


def sabotaged(part: str, method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        if trouble.raises == part:
            raise RuntimeError("sabotage")
        while trouble.hangs == part:
            threading.Event().wait(0.05)
        return method(*arguments)

    return call


if __name__ == "__main__":
    parts = {stage.name: (stage.actor, "step") for stage in WIRING}
    for part, (owner, name) in {**parts, "a listener": (Narrator, "hear"), "the servo loop": (Servo, "turn")}.items():
        setattr(owner, name, sabotaged(part, getattr(owner, name)))
    true_time = time.time
    time.time = lambda: true_time() + trouble.clock_s
    COMMANDS["sabotage"], run.Bus = Sabotage, SabotagedBus
    main()

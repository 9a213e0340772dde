"""Stops a head that runs from its targets, and says why until it is told to resume."""

from actors.wiring import Listener
from attentiond.commands import Resume, Stop
from attentiond.heads import HeadConfig
from attentiond.messages.control import Request
from attentiond.messages.movements import Miswired


class Interlock:
    def __init__(self, config: HeadConfig, post: Listener) -> None:
        self._reads_servos, self._post = config.driver != "bus", post
        self._faults: tuple[str, ...] = ()

    def hear(self, message: object) -> None:
        if isinstance(message, Miswired) and not self._faults:
            self._faults = (self._words(message),)
            self._post(Request((), Stop()))
        elif isinstance(message, Request) and isinstance(message.command, Resume):
            self._faults = ()

    def faults(self) -> tuple[str, ...]:
        return self._faults

    def _words(self, found: Miswired) -> str:
        if found.swapped:
            sign, cause = "pan and tilt turn the picture about each other's axes", "their motors are swapped"
        else:
            sign = f"the picture moves the wrong way for {' and '.join(found.reversed)}"
            keys = " and ".join(f"head.{axis}.reversed" for axis in found.reversed)
            cause = f"change {keys}" if self._reads_servos else "the client that moves it has the sign wrong"
        advice = "Check it with 'attentiond calibrate' first" if self._reads_servos else "Mend it"
        return (
            f"the head was stopped, since {sign}: {cause}, unless the picture is turned or mirrored, "
            f"or the base has turned with no base_pose. {advice}, and send resume"
        )

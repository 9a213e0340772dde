"""Chooses and opens the live daemon's devices. Each driver is imported only when the config asks for it."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import structlog

from actors.health import FaultSource
from attentiond.cli.room import in_room, rig_of
from attentiond.config import Config
from attentiond.devices import Camera, Head, Microphone
from attentiond.errors import AttentiondError
from attentiond.redaction import without_secrets
from drivers.bus_camera import BusCamera
from drivers.bus_head import BusHead

log = structlog.get_logger()


class Devices:
    """Open until `stack` unwinds. With `wait`, an absent device is a fault in `health`, and not an error."""

    def __init__(self, config: Config, stack: ExitStack, seed: int, wait: bool) -> None:
        self.config = config
        """As the devices have settled it: the room has a head, and a video may have sound."""
        self.fault_sources: list[FaultSource] = []
        self.wait_ready: Callable[[], None] = lambda: None
        self.cues: dict[str, Callable[[], None]] = {}
        self._stack, self._wait = stack, wait
        if (source := config.camera.source) is None:
            self.seeing = "simulated room"
            self.camera, self.head, self.microphone = self._room(seed)
        else:
            self.seeing = without_secrets(source)
            self.head, self.camera, self.microphone = self._head(), self._camera(source), self._microphone()

    def _room(self, seed: int) -> tuple[Camera, Head | None, Microphone | None]:
        from drivers.sim.live import LiveRoom

        self.config = in_room(self.config, audible=True)
        room = self._stack.enter_context(closing(LiveRoom("demo", seed, rig_of(self.config))))
        log.info("starting the simulated room (the first start compiles, and takes longer)")
        self.wait_ready, self.cues = room.wait_ready, room.cues
        return room.camera, room.head, room.microphone

    def _head(self) -> Head | None:
        if self.config.head.driver == "simulated":
            raise AttentiondError("config: head.driver: a simulated head works only in the simulated room")
        if self.config.head.driver == "dynamixel":
            from drivers.dynamixel.head import DynamixelHead

            return self._stack.enter_context(closing(DynamixelHead(self.config.head, self._wait)))
        return BusHead(self.config.head) if self.config.head.driver == "bus" else None

    def _camera(self, source: int | str) -> Camera:
        from drivers.camera import open_camera
        from drivers.soundtrack import kinds_in

        if source == "bus":
            return BusCamera(self.config.camera)
        camera = self._stack.enter_context(closing(open_camera(source, self.config.camera, self._wait)))
        self.fault_sources.append(camera.faults)
        if self.config.microphone.source is None and "audio" in kinds_in(Path(str(source)).expanduser()):
            self.config = self.config.hearing_from(str(source))
        return camera

    def _microphone(self) -> Microphone | None:
        if not self.config.microphone.in_use:
            return None
        from drivers.microphone import open_microphone

        microphone = self._stack.enter_context(closing(open_microphone(self.config.microphone, self._wait)))
        self.fault_sources.append(microphone.faults)
        return microphone

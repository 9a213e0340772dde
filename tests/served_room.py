"""The simulated room behind a real bus, for clients in other processes."""

import trio

from attentiond.bus_config import BusConfig
from attentiond.messages.control import Health, Request
from tests.room import Room

FREE_PORTS = BusConfig(publish="tcp://127.0.0.1:*", command="tcp://127.0.0.1:*")
WELL = Health(0.0, (), False, 0.0, 0, 0, 0, 0, 0.0, 0)


class ServedRoom(Room):
    """Its time passes only when the test says so, so a busy machine changes nothing."""

    def __init__(self, bus, *settings, audible=False):
        super().__init__("social.initiative=0", *settings, audible=audible)
        self.bus, self.commands = bus, []

    def post(self, request):
        self._runner.post(request, self.now)

    async def play(self, seconds):
        for _ in range(round(seconds * 10)):
            self.run(0.1)
            await trio.sleep(0.005)

    def _hear(self, message):
        super()._hear(message)
        self.bus.hear(lambda: self.now, message)
        if isinstance(message, Request):
            self.commands.append(message.command)

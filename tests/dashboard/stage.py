"""The dashboard's server, on a feed that a test fills as a replay would."""

import json
import socket
import struct
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import httpx
import numpy as np

from actors.dashboard.feed import Feed, Sight
from actors.dashboard.server import Dashboard
from attentiond.dashboard_config import DashboardConfig
from attentiond.view import View

TOKEN = "correct-horse-battery+staple"
VIEW = View.ahead(640, 480, 90)
NOISE = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
"""Makes a large JPEG, which soon fills a socket."""


def person(id=1, box=(300, 100, 40, 40), **fields):
    direction = VIEW.direction_of(box[0] + box[2] / 2, box[1] + box[3] / 2) if box else (120, 0)
    unknown = dict.fromkeys(("name", "distance_m", "eye_contact", "looking_at", "pointing_at", "showing", "speaking"))
    where = {"box": box, "azimuth_deg": direction[0], "elevation_deg": direction[1]}
    return {"id": id, "engagement": "engaged", **unknown, **where, **fields}


def fixation(azimuth_deg=0, elevation_deg=0, **fields):
    what = {"kind": "place", "target": None, "mode": "saccade", "reason": "it is new"}
    return {"azimuth_deg": azimuth_deg, "elevation_deg": elevation_deg, **what, **fields}


class Stage(ExitStack):
    def __init__(self, **config):
        super().__init__()
        self.t, self.commands = 0.0, []
        self.feed = Feed("a test")
        self.feed.obey = self.commands.append
        dashboard = Dashboard(DashboardConfig(**{"bind": "127.0.0.1:0", **config}), self.feed)
        dashboard.documents["/extra"] = lambda: (b"more", "text/plain")
        self.url = self.enter_context(dashboard).url
        self.http = self.enter_context(httpx.Client(base_url=self.url, timeout=30, trust_env=False, verify=False))

    def publish(self, topic, **fields):
        self.t += 0.001
        self.feed.publish(topic, {"t": self.t, "seq": round(1000 * self.t), **fields})

    def show(self, image=None, view=VIEW, after_s=0.1):
        self.t += after_s
        self.feed.show(Sight(self.t, view, image))

    def send(self, command, **fields):
        return self.http.post("command", json={"command": command, **fields})

    @contextmanager
    def viewer(self):
        """Gives the packets, and is seated by the time it does."""
        with self.http.stream("GET", "stream") as response:
            assert response.status_code == 200
            yield _packets(response.iter_raw())

    def raw(self, request):
        """A socket on which these bytes have been sent."""
        connection = self.enter_context(socket.create_connection(("127.0.0.1", urlsplit(self.url).port), 30))
        connection.sendall(request)
        return connection


def _packets(chunks):
    buffer = bytearray()

    def take(count):
        while len(buffer) < count:
            buffer.extend(next(chunks))
        taken, buffer[:count] = bytes(buffer[:count]), b""
        return taken

    while True:
        packet = json.loads(take(*struct.unpack(">I", take(4))))
        yield packet | {"parts": {name: take(size) for name, size in packet["parts"]}}

"""Makes and binds the bus's sockets: with CURVE and an allow-list if there are keys, and every buffer bounded."""

import socket
from pathlib import Path

import zmq
from zmq.auth.thread import ThreadAuthenticator

from attentiond.bus_config import BusConfig
from attentiond.client import KEEPALIVE, Socket
from attentiond.errors import AttentiondError
from attentiond.keys import KeyFolder, read_keys
from attentiond.protocol import MAX_FRAME_BYTES

LINGER_MS = 50
DOMAIN = "attentiond"
MAX_MESSAGE_BYTES = MAX_FRAME_BYTES + 8 * 2**20
"""Past this a sender is cut off. Between it and a command's own limit, it is told why."""
EVERY_SOCKET: dict[int, int | bytes] = {
    # Without a domain, ZeroMQ takes any bytes for its oldest protocol, even a web page's request to loopback.
    zmq.ZAP_DOMAIN: DOMAIN.encode(),
    **KEEPALIVE,
}
# A subscriber sends only its handshake and its topics. What waits for it is two seconds' worth of them all.
PUBLISHER = {zmq.MAXMSGSIZE: 4096, zmq.SNDHWM: 256, zmq.SNDBUF: 64 * 1024}
# So few wait, from each client, because each may be a 4K picture.
ROUTER = {zmq.MAXMSGSIZE: MAX_MESSAGE_BYTES, zmq.RCVHWM: 4}


class Sockets:
    def __init__(self, config: BusConfig) -> None:
        self._context = zmq.Context[Socket]()
        self._authenticator = ThreadAuthenticator(self._context)
        self._made: list[Socket] = []
        try:
            shared = EVERY_SOCKET | (self._guard(KeyFolder(config.keys)) if config.keys else {})
            self.publisher = self._make(zmq.PUB, shared | PUBLISHER)
            self.router = self._make(zmq.ROUTER, shared | ROUTER)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        for made in self._made:
            made.close(LINGER_MS)
        self._authenticator.stop()
        self._context.destroy(LINGER_MS)

    def _guard(self, keys: KeyFolder) -> dict[int, int | bytes]:
        """CURVE alone lets in any key. It is the authenticator that holds clients to the allow-list."""
        (secret,) = read_keys(keys.server, "secret_key")
        if not any(keys.allowed()):
            raise AttentiondError(f"{keys.allow_list} holds no client's key that can be read: run 'attentiond keys'")
        self._authenticator.configure_curve_callback(DOMAIN, keys)
        self._authenticator.start()
        return {zmq.CURVE_SECRETKEY: secret, zmq.CURVE_SERVER: 1}

    def _make(self, kind: int, options: dict[int, int | bytes]) -> Socket:
        self._made.append(made := self._context.socket(kind))
        for option, value in options.items():
            made.set(option, value)
        return made


def bind(made: Socket, address: str, key: str) -> str:
    """Returns the address, with the port that a `*` was given."""
    made.ipv6 = "[" in address
    problem = _taken(Path(address.removeprefix("ipc://"))) if address.startswith("ipc://") else None
    try:
        if problem is None:
            made.bind(address)
            return made.getsockopt_string(zmq.LAST_ENDPOINT)
    except zmq.ZMQError as error:
        problem = zmq.strerror(error.errno or 0)
    raise AttentiondError(f"cannot bind {key} to {address}: {problem}")


def _taken(path: Path) -> str | None:
    """ZeroMQ deletes whatever is at an ipc path, so look first."""
    if not path.is_socket():
        return "a file is there" if path.exists() else None
    with socket.socket(socket.AF_UNIX) as probe:
        return "Address already in use" if probe.connect_ex(str(path)) == 0 else None

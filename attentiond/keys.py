"""The files of CURVE keys, and the allow-list. Like the client, it needs only pyzmq."""

import json
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import zmq

from attentiond.errors import AttentiondError

FORMAT = 1
MAX_FILE_CHARACTERS = 4096
Z85_KEY = re.compile(r"[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}")
CLIENT_NAME = re.compile(r"\w[\w.-]{0,63}")


def read_keys(path: Path, *names: str) -> list[bytes]:
    """Those keys of a file. No error quotes it, since errors end up in logs."""
    try:
        with path.expanduser().open(encoding="utf-8-sig") as file:
            keys = json.loads(file.read(MAX_FILE_CHARACTERS))
            open_to_all = os.name == "posix" and os.fstat(file.fileno()).st_mode & stat.S_IRWXO
    except OSError as error:
        raise AttentiondError(f"cannot read the key file {path}: {error.strerror}") from error
    except (ValueError, RecursionError):
        keys = None
    if not isinstance(keys, dict) or keys.get("format") != FORMAT:
        raise AttentiondError(f"{path} is not a key file of format {FORMAT}: make one with 'attentiond keys'")
    for name in names:
        if not (isinstance(keys.get(name), str) and Z85_KEY.fullmatch(keys[name])):
            raise AttentiondError(f"{path} is the wrong kind of key file, or is damaged: it has no valid {name}")
    if "secret_key" in names and open_to_all:
        raise AttentiondError(f"the secret key {path} is open to every user: run chmod 600 on it")
    return [keys[name].encode() for name in names]


class KeyFolder:
    """Holds the daemon's `server.key`, the allow-list `allowed/*.pub`, and `clients/*.key` to be handed out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.expanduser()
        self.server, self.allow_list = self._folder / "server.key", self._folder / "allowed"

    def allowed(self) -> Iterator[bytes]:
        """The public keys that may connect now. A damaged file lets nobody in, and keeps nobody else out."""
        with suppress(OSError):
            for path in self.allow_list.glob("*.pub"):
                with suppress(AttentiondError):
                    yield from read_keys(path, "public_key")

    def callback(self, domain: str, key: bytes) -> bool:
        """What pyzmq's authenticator asks at each connection."""
        return key in self.allowed()

    def make(self, clients: Sequence[str]) -> Iterator[tuple[Path, str]]:
        """Make the server's key if there is none, and each client's. Yields each file, and what it is for."""
        files = {name: (self._folder / "clients" / f"{name}.key", self.allow_list / f"{name}.pub") for name in clients}
        for name, paths in files.items():
            if not CLIENT_NAME.fullmatch(name):
                raise AttentiondError(f"a client's name may have up to 64 letters, digits, '.' and '-', not {name!r}")
            if taken := next((path for path in paths if path.exists()), None):
                raise AttentiondError(f"{taken} is there already, and no key is ever overwritten")
        # A service's group may be let in to the server's key and the allow-list, but never to the clients' secrets.
        for folder, mode in ((self._folder, 0o750), (self.allow_list, 0o750), (self._folder / "clients", 0o700)):
            folder.mkdir(mode, parents=True, exist_ok=True)
        if not self.server.exists():
            public, secret = zmq.curve_keypair()
            yield _write(self.server, 0o600, public_key=public, secret_key=secret), "the daemon's secret"
        (server,) = read_keys(self.server, "public_key")
        for name, (own, entry) in files.items():
            public, secret = zmq.curve_keypair()
            yield _write(own, 0o600, public_key=public, secret_key=secret, server_key=server), f"move it to {name}"
            yield _write(entry, 0o644, public_key=public), f"lets {name} in, until it is deleted"


def _write(path: Path, mode: int, **keys: bytes) -> Path:
    """The file has its mode from the first moment, and is never one that was there."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "w") as file:
        print(json.dumps({"format": FORMAT, **{name: key.decode() for name, key in keys.items()}}, indent=2), file=file)
    return path

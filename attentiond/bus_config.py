"""The `[bus]` table. docs/security.md explains its keys."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from attentiond.protocol import COMMAND_ADDRESS, PUBLISH_ADDRESS
from attentiond.validation import Table, is_loopback, quote


def _address(address: str) -> str:
    scheme, _, rest = address.partition("://")
    host, _, port = rest.rpartition(":")
    if scheme == "ipc" and rest:
        return address
    if scheme != "tcp" or not host or not (port == "*" or (port.isdecimal() and int(port) < 2**16)):
        raise ValueError(f"should look like tcp://127.0.0.1:5870 or ipc:///run/attentiond/bus, not {quote(address)}")
    return f"tcp://127.0.0.1:{port}" if host.lower() == "localhost" else address


def _is_local(address: str) -> bool:
    return address.startswith("ipc://") or is_loopback(address.removeprefix("tcp://").rpartition(":")[0].strip("[]"))


class BusConfig(Table):
    publish: Annotated[str, AfterValidator(_address)] = PUBLISH_ADDRESS
    command: Annotated[str, AfterValidator(_address)] = COMMAND_ADDRESS
    keys: Path | None = None
    """A folder that `attentiond keys` has made. With it both sockets use CURVE, wherever they are bound."""

    @model_validator(mode="after")
    def _guarded(self) -> Self:
        for address in (self.publish, self.command):
            if self.keys is None and not _is_local(address):
                raise ValueError(
                    f"{quote(address)} is not a loopback address, and so needs CURVE: "
                    "make a folder of keys with 'attentiond keys', and name it in bus.keys"
                )
        return self

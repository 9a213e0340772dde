"""The `[dashboard]` table. docs/configuration.md explains it."""

import ipaddress
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, SecretStr, model_validator

from attentiond.errors import AttentiondError
from attentiond.validation import Table, is_loopback, quote

OFF = "none"
MIN_TOKEN, MAX_TOKEN = 16, 256
TOKEN_RULE = f"should be text of {MIN_TOKEN} to {MAX_TOKEN} ASCII letters, digits or signs, with no spaces"


def _bind(given: Any) -> str:
    if given is False or str(given).lower() in (OFF, "off"):
        return OFF
    host, _, port = str(given).rpartition(":")
    with suppress(ValueError):
        address = ipaddress.ip_address("127.0.0.1" if host.lower() == "localhost" else host.strip("[]"))
        if port.isdecimal() and int(port) < 2**16:
            return f"[{address}]:{port}" if address.version == 6 else f"{address}:{port}"
    raise ValueError(f"should be an IP address and a port, such as 127.0.0.1:5872, or 'none', not {quote(given)}")


def _usable(token: object) -> bool:
    return isinstance(token, str) and re.fullmatch(f"[!-~]{{{MIN_TOKEN},{MAX_TOKEN}}}", token) is not None


def _token(given: Any) -> Any:
    """The error does not quote it, since errors end up in logs."""
    if given is None or isinstance(given, SecretStr) or _usable(given):
        return given
    raise ValueError(TOKEN_RULE)


class DashboardConfig(Table):
    bind: Annotated[str, BeforeValidator(_bind)] = "127.0.0.1:5872"
    token: Annotated[SecretStr | None, BeforeValidator(_token)] = None
    token_file: Path | None = None

    @property
    def switched_off(self) -> bool:
        return self.bind == OFF

    @property
    def address(self) -> tuple[str, int]:
        host, _, port = self.bind.rpartition(":")
        return host.strip("[]"), int(port)

    def read_token(self) -> str | None:
        if self.token_file is None:
            return None if self.token is None else self.token.get_secret_value()
        try:
            with self.token_file.expanduser().open(encoding="utf-8-sig", errors="replace") as file:
                token = file.read(2 * MAX_TOKEN).strip()
        except OSError as error:
            raise AttentiondError(f"cannot read dashboard.token_file {self.token_file}: {error.strerror}") from error
        if not _usable(token):
            raise AttentiondError(f"the token in {self.token_file} {TOKEN_RULE}")
        return token

    @model_validator(mode="after")
    def _guarded(self) -> Self:
        if self.token and self.token_file:
            raise ValueError("give token or token_file, not both")
        if not (self.switched_off or self.token or self.token_file or is_loopback(self.address[0])):
            raise ValueError(f"{self.bind} is not a loopback address, and so needs dashboard.token or token_file")
        return self

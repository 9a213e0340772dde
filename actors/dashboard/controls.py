"""What the page may ask for: commands, the simulated room's cues, and the direction of a pixel."""

import json
from typing import Annotated

import msgpack
import trio
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from actors.dashboard.feed import Feed
from actors.dashboard.stream import Stream
from actors.rate import RateLimit
from attentiond.commands import COMMANDS, parse_command
from attentiond.errors import AttentiondError, suggest
from attentiond.protocol import MAX_COMMAND_BYTES
from attentiond.validation import Name, Number, Pixel, Table, quote, validate

ALLOWED = ("look_at", "release", "search", "set_weights", "set_mode", "label", "stop", "resume")
"""What a person does. What only a client knows, such as frames and poses, goes by the bus."""
MAX_RATE_HZ, MAX_BURST = 30.0, 60
BODY_WAIT_S = 5.0


class Cue(Table):
    cue: Name


class Click(Table):
    t: Annotated[Number, Field(ge=-1e9, le=1e9)]
    x: Pixel
    y: Pixel


class Controls:
    def __init__(self, feed: Feed, stream: Stream) -> None:
        self._feed, self._stream = feed, stream
        self._rate = RateLimit(MAX_RATE_HZ, MAX_BURST)

    async def command(self, request: Request) -> Response:
        fields = await _read(request)
        try:
            command = parse_command(msgpack.packb(fields))
        except (ValueError, OverflowError) as error:
            raise AttentiondError(f"a command must fit in msgpack: {error}") from error
        if type(command) not in (COMMANDS[name] for name in ALLOWED):
            raise AttentiondError(f"the dashboard takes only {', '.join(ALLOWED)}")
        if self._feed.obey is None:
            raise AttentiondError(f"{self._feed.source} takes no commands")
        if type(command) is not COMMANDS["stop"]:  # no flood may keep the head from being stopped
            self._spend()
        if problem := await trio.to_thread.run_sync(self._feed.obey, command, abandon_on_cancel=True):
            raise AttentiondError(problem)
        return JSONResponse({"ok": True})

    async def cue(self, request: Request) -> Response:
        name, cues = validate(Cue, await _read(request), "cue").cue, self._feed.cues
        if name not in cues:
            advice = suggest(name, cues) if cues else "only the simulated room has any"
            raise AttentiondError(f"unknown cue {quote(name)}: {advice}")
        self._spend()
        cues[name]()
        return JSONResponse({"ok": True})

    async def direction(self, request: Request) -> Response:
        click = validate(Click, await _read(request), "direction")
        if (view := self._stream.view_at(click.t)) is None:
            raise AttentiondError("there is no picture yet")
        return JSONResponse({"ok": True, **view.direction_of(click.x, click.y)._asdict()})

    def _spend(self) -> None:
        """One allowance for all viewers together."""
        if not self._rate.allows(trio.current_time()):
            raise HTTPException(429, f"more than {MAX_RATE_HZ:g} commands a second: this one was not carried out")


async def _read(request: Request) -> object:
    # No other site's page can send this type without asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the body must be application/json")
    body = b""
    with trio.move_on_after(BODY_WAIT_S) as waiting:
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_COMMAND_BYTES:
                raise HTTPException(413, f"a command may have {MAX_COMMAND_BYTES} bytes")
    if waiting.cancelled_caught:
        raise HTTPException(408, f"the body did not arrive within {BODY_WAIT_S:g} s")
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise AttentiondError(f"the body is not JSON: {error}") from error

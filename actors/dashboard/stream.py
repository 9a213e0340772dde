"""One endless HTTP response for each viewer.

Not a websocket: hypercorn would deflate every JPEG for each viewer, which costs more than making it.
"""

from collections import deque
from contextlib import suppress

import trio
from starlette.types import Receive, Scope, Send

from actors.dashboard.feed import Feed
from actors.dashboard.guard import refusal
from actors.dashboard.packets import Picture, Viewer
from attentiond.marks import in_base_axes
from attentiond.view import View

MAX_VIEWERS = 8
IDLE_PERIOD_S = 0.2
"""With no pictures, the topics still go out this often."""
VIEWS_KEPT = 64


class Stream:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._viewers = 0
        self._picture: Picture | None = None
        self._views: deque[tuple[float, View]] = deque(maxlen=VIEWS_KEPT)
        self._news = trio.Event()

    def view_at(self, t: float) -> View | None:
        """The camera as it stood for a picture that was sent, since the head may have turned before the click."""
        return in_base_axes(min(self._views, key=lambda kept: abs(kept[0] - t))[1]) if self._views else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._viewers >= MAX_VIEWERS:
            await refusal(503, f"{MAX_VIEWERS} viewers are watching already")(scope, receive, send)
            return
        self._viewers += 1
        token = trio.lowlevel.current_trio_token()

        def wake() -> None:
            with suppress(trio.RunFinishedError):
                token.run_sync_soon(self._take, idempotent=True)

        self._feed.wake = wake
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._pour, send)
                while (await receive())["type"] != "http.disconnect":
                    pass
                nursery.cancel_scope.cancel()
        finally:
            self._viewers -= 1
            if not self._viewers:
                self._feed.wake = self._feed.shown = self._picture = None

    def _take(self) -> None:
        """Computes nothing, since an error in such a callback ends trio's whole loop."""
        if self._viewers and (shown := self._feed.shown):
            self._picture = Picture(*shown)
            self._views.append((shown[0].t, shown[0].view))
            self._news.set()
            self._news = trio.Event()

    async def _pour(self, send: Send) -> None:
        """Nothing is queued: the next packet is made when the last one has left."""
        headers = [(b"content-type", b"application/octet-stream"), (b"x-accel-buffering", b"no")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        viewer = Viewer(self._feed)
        while True:
            await send({"type": "http.response.body", "body": viewer.packet(self._picture), "more_body": True})
            if not viewer.lacks(self._picture):
                with trio.move_on_after(IDLE_PERIOD_S):
                    await self._news.wait()

"""The dashboard's socket and thread. It has a trio loop of its own, so no viewer can hold up the daemon's."""

import errno
import os
import socket
import threading
from typing import Self

import structlog
import trio

from actors.dashboard.feed import Document, Feed
from actors.rate import RateLimit
from attentiond.dashboard_config import DashboardConfig
from attentiond.errors import AttentiondError

STALLED_MS = 15_000
"""A viewer that takes nothing for this long is cut off, and its seat is free again."""
COMPLAINTS_HZ = 0.1
EXIT_WAIT_S = 0.1

log = structlog.get_logger()


class Dashboard:
    """Binds when it is made, and serves inside a `with` block."""

    def __init__(self, config: DashboardConfig, feed: Feed) -> None:
        self.documents: dict[str, Document] = {}
        """More paths to serve, behind the same checks. Add them before the `with` block."""
        self._feed, self._token = feed, config.read_token()
        self._socket = _listen(config)
        self._bell, self._clapper = socket.socketpair()
        self._thread = threading.Thread(target=trio.run, args=(self._run,), name="dashboard", daemon=True)
        self.url = f"http://{config.bind.rpartition(':')[0]}:{self._socket.getsockname()[1]}/"

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._clapper.close()
        # Hypercorn cannot be cancelled in a send to a viewer that has stalled. The thread is then left behind.
        self._thread.join(EXIT_WAIT_S)

    async def _run(self) -> None:
        with self._socket, self._bell:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._serve)
                await trio.lowlevel.wait_readable(self._bell)
                nursery.cancel_scope.cancel()

    async def _serve(self) -> None:
        await trio.lowlevel.wait_readable(self._socket)
        # Only a daemon that somebody visits pays for the web libraries.
        import hypercorn
        from hypercorn.app_wrappers import ASGIWrapper
        from hypercorn.trio.tcp_server import TCPServer
        from hypercorn.trio.worker_context import WorkerContext

        from actors.dashboard.app import application

        app = ASGIWrapper(application(self._feed, self._token, self.documents))  # type: ignore[arg-type]
        config, context = hypercorn.Config(), WorkerContext(None)
        config.loglevel, config.include_server_header = "ERROR", False
        complaints = RateLimit(COMPLAINTS_HZ, 1)

        async def converse(stream: trio.SocketStream) -> None:
            """In hypercorn's own `serve`, one malformed request ends every connection."""
            try:
                await TCPServer(app, config, context, {}, stream).run()  # type: ignore[arg-type]
            except Exception as error:
                if complaints.allows(trio.current_time()):
                    while isinstance(error, ExceptionGroup):
                        error = error.exceptions[0]
                    # Its words may quote the request, and so the token.
                    log.warning("the dashboard dropped a connection", cause=type(error).__name__)

        await trio.serve_listeners(converse, [trio.SocketListener(trio.socket.from_stdlib_socket(self._socket.dup()))])


def _listen(config: DashboardConfig) -> socket.socket:
    host, port = config.address
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        # A second daemon that asked for no address in particular gets a free port.
        if error.errno != errno.EADDRINUSE or "bind" in config.model_fields_set:
            problem = os.strerror(error.errno or 0)
            raise AttentiondError(f"cannot bind dashboard.bind to {config.bind}: {problem}") from error
        listener = socket.create_server((host, 0), family=family)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_MS)
    return listener

"""The dashboard's paths."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from actors.dashboard.controls import Controls
from actors.dashboard.feed import Document, Feed
from actors.dashboard.guard import Guard, refusal
from actors.dashboard.stream import Stream
from attentiond.errors import AttentiondError

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def application(feed: Feed, token: str | None, documents: Mapping[str, Document]) -> ASGIApp:
    stream = Stream(feed)
    controls, files = Controls(feed, stream), [path for path in STATIC.iterdir() if path.suffix in MEDIA_TYPES]
    served: dict[str, Document] = {f"/static/{path.name}": partial(_file, path) for path in files}
    served |= {"/": served["/static/index.html"], **documents}
    routes = [
        Route("/stream", stream, methods=["GET"]),
        Route("/command", controls.command, methods=["POST"]),
        Route("/cue", controls.cue, methods=["POST"]),
        Route("/direction", controls.direction, methods=["POST"]),
        *(Route(path, partial(_serve, document)) for path, document in served.items()),
    ]
    handlers = dict.fromkeys((HTTPException, AttentiondError, ClientDisconnect), _complain)
    return Guard(Starlette(routes=routes, exception_handlers=handlers), token, served["/"]()[0])


def _file(path: Path) -> tuple[bytes, str]:
    return path.read_bytes(), MEDIA_TYPES[path.suffix]


async def _serve(document: Document, request: Request) -> Response:
    body, media_type = document()
    return Response(body, media_type=media_type)


async def _complain(request: Request, error: Exception) -> Response:
    return refusal(error.status_code, error.detail) if isinstance(error, HTTPException) else refusal(400, str(error))

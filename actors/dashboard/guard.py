"""Who may ask: the checks that every request passes first."""

import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from attentiond.validation import is_loopback

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


def refusal(status: int, error: str) -> Response:
    return JSONResponse({"ok": False, "error": error}, status)


class Guard:
    """`sign_in` is the page that asks for the token. It and /static/ hold nothing of the robot's."""

    def __init__(self, app: ASGIApp, token: str | None, sign_in: bytes) -> None:
        self._app, self._token, self._sign_in = app, token, sign_in

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "websocket":  # the page uses none, and browsers let any site open one
            await send({"type": "websocket.close"})
            return
        refused = self._refuse(HTTPConnection(scope))
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refuse(self, request: HTTPConnection) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        # Any other name could be a stranger's that resolves to this machine. With a token, that gains them nothing.
        if self._token is None and not _names_loopback(host):
            return refusal(403, "the Host is not a loopback address: any other needs dashboard.token")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "the Origin is another site")
        # An image or a script is fetched with no Origin. Only a link to the page may come from elsewhere.
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and path != "/":
            return refusal(403, "the request comes from another site")
        if self._token is None or path.startswith("/static/") or self._has_token(request, self._token):
            return None
        problem = "the token is missing or wrong"
        answer = Response(self._sign_in, 401, media_type="text/html") if path == "/" else refusal(401, problem)
        answer.headers["www-authenticate"] = "Bearer"
        return answer

    @staticmethod
    def _has_token(request: HTTPConnection, token: str) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        given = given if scheme.lower() == "bearer" else request.query_params.get("token", "")
        return secrets.compare_digest(given.strip().encode(), token.encode())


def _names_loopback(host: str) -> bool:
    """Any port will do, since a tunnel changes it."""
    with suppress(ValueError):
        parts = urlsplit(f"//{host}")
        return parts.netloc == host and parts.username is None and is_loopback(parts.hostname or "")
    return False

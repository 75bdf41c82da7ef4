"""Lets only the workbench's own page through."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The secret keeps this computer's other users out. Host and Origin keep out the browser's other pages."""

    def __init__(self, app: ASGIApp, port: int, secret: str) -> None:
        self._app, self._secret = app, secret
        self._hosts = {host if port == 80 else f"{host}:{port}" for host in (HOST, "localhost")}
        self._invitation: str | None = None

    def invite(self) -> str:
        """A path that leads to the page once. The browser is started with it, as others can read a command line."""
        self._invitation = secrets.token_urlsafe(24)
        return self._invitation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._answerer(scope)(scope, receive, send_with_headers)

    def _answerer(self, scope: Scope) -> ASGIApp:
        headers, shown = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0].encode()
        host = headers.get("host")
        if host in self._hosts and headers.get("origin") in (None, f"http://{host}"):
            if secrets.compare_digest(shown, self._secret.encode()):
                return self._app
            if self._invitation and secrets.compare_digest(shown, self._invitation.encode()):
                self._invitation = None
                return RedirectResponse(f"/{self._secret}/")
        return PlainTextResponse("403 Forbidden", 403)

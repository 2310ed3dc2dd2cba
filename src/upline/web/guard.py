"""Stands before every route and socket: the right host, the right origin, and the token."""

import secrets
from collections.abc import Collection
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "localhost", "127.0.0.1", "[::1]"
_HEADERS = {
    # Vue compiles its templates in the page. What matters here is that nothing can reach another host.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NO_TOKEN = """Open the whole link that `upline serve` printed, with its token.
请打开 `upline serve` 显示的完整链接（含 token）。"""
_WRONG_HOST = """This workbench doesn't answer to that host name. Start it with --allow-host NAME.
本工作台不响应此主机名。请在启动时加上 --allow-host 主机名。"""
_WRONG_ORIGIN = "Other sites may not use this workbench.\n其他网站不得访问本工作台。"


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str] = ()) -> None:
        self.app, self._token = app, token
        self._hosts = {host.lower() for host in (*LOOPBACK, *hosts)}
        self._ticket: str | None = None

    def ticket(self) -> str:
        """Stands for the token once. Other users of the machine can read a browser's command line."""
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = None if scope["type"] == "lifespan" else self._own_answer(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (answer or self.app)(scope, receive, send_with_headers)

    def _own_answer(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        name, port = (name, port) if name and port.isdigit() else (host, "")
        if name not in self._hosts:
            return PlainTextResponse(_WRONG_HOST, 403)
        if _from_elsewhere(request, host):
            return PlainTextResponse(_WRONG_ORIGIN, 403)
        # Browsers share cookies between ports, where the workbenches of other cases are.
        cookie = f"upline-token-{port}"
        if self._admits(request.query_params.get("token")):
            return self._entrance(request, cookie)
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if _same(request.cookies.get(cookie), self._token) or _same(bearer, self._token):
            return None
        return PlainTextResponse(_NO_TOKEN, 401)

    def _admits(self, given: str | None) -> bool:
        if self._ticket and _same(given, self._ticket):
            self._ticket = None
            return True
        return _same(given, self._token)

    def _entrance(self, request: HTTPConnection, cookie: str) -> Response:
        """Moves the token from the address to a cookie, so that links can be shared without it."""
        query = request.url.remove_query_params("token").query
        response = RedirectResponse(f"/{quote(request.scope['path'].lstrip('/'))}?{query}".rstrip("?"), 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(cookie, self._token, httponly=True, samesite="lax", secure=secure)
        return response


def _from_elsewhere(request: HTTPConnection, host: str) -> bool:
    """Following a link is all that another site may cause, and that changes nothing."""
    if (origin := request.headers.get("origin")) is not None:
        return origin.lower() not in (f"http://{host}", f"https://{host}")
    foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return foreign and request.headers.get("sec-fetch-dest") != "document"


def _same(given: str | None, secret: str) -> bool:
    return given is not None and secrets.compare_digest(given.encode(), secret.encode())

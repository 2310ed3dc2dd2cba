"""Nothing answers without the token, or to another host or origin. All requests go to our own server."""

import asyncio
import http.client
import re

import psutil
import pytest
from nicegui import __version__, app
from starlette.responses import PlainTextResponse

from upline.web.frame import PAGES
from upline.web.guard import Guard

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def served(new_case, serving):
    with serving(new_case(), "--allow-host", "desk.test") as served:
        yield served


def ask(served, path, headers=None, method="GET"):
    connection = http.client.HTTPConnection(served.address, timeout=30)
    connection.request(method, path, headers=headers or {})
    response = connection.getresponse()
    response.text = "" if response.status == 101 else response.read().decode(errors="replace")
    connection.close()
    return response


def cookie(served):
    return {"Cookie": ask(served, f"/?token={served.token}").headers["set-cookie"].partition(";")[0]}


def every_path():
    library = [re.sub(r"\{.*?\}", "1", route.path) for route in app.routes if hasattr(route, "path")]
    assert len(library) > 5
    files = ["/static/workbench.css", "/favicon.ico", f"/_nicegui/{__version__}/static/nicegui.js"]
    return [*PAGES, *library, *files, f"{SOCKET}polling", "/_nicegui/client/1/upload/1", "/docs", "/absent"]


@pytest.mark.parametrize("method", ["GET", "POST", "HEAD", "OPTIONS"])
def test_no_route_answers_without_the_token(served, method):
    assert {ask(served, path, method=method).status for path in every_path()} == {401}


def test_a_wrong_token_opens_nothing(served):
    name = cookie(served)["Cookie"].partition("=")[0]
    for wrong in "", served.token[:-1], served.token + "x", "%E4%B8%AD":
        assert ask(served, f"/?token={wrong}").status == 401
        assert ask(served, "/", {"Cookie": f"{name}={wrong}"}).status == 401
        assert ask(served, "/", {"Authorization": f"Bearer {wrong}"}).status == 401


def test_the_token_moves_from_the_link_to_a_cookie_that_scripts_cannot_read(served):
    entrance = ask(served, f"/account?id=7&token={served.token}")
    assert (entrance.status, entrance.headers["location"]) == (303, "/account?id=7")
    assert "HttpOnly" in entrance.headers["set-cookie"]
    assert ask(served, f"//elsewhere.test/?token={served.token}").headers["location"] == "/elsewhere.test/"
    page = ask(served, "/", cookie(served))
    assert page.status == 200
    assert served.token not in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert ask(served, "/", {"Authorization": f"Bearer {served.token}"}).status == 200


def test_the_link_handed_to_the_browser_works_once():
    guard, statuses = Guard(PlainTextResponse("inside"), "t" * 16), []
    request = {"type": "http", "scheme": "http", "path": "/", "headers": [(b"host", b"localhost")]}
    request["query_string"] = f"token={guard.ticket()}".encode()

    async def send(message):
        statuses.append(message.get("status"))

    for _ in range(2):
        asyncio.run(guard(request, None, send))
    assert statuses == [303, None, 401, None]


def test_the_socket_needs_the_token_and_our_own_origin(served):
    def status(headers):
        return ask(served, f"{SOCKET}websocket", UPGRADE | headers).status

    own = {"Origin": f"http://{served.address}"}
    assert status(own | cookie(served)) == 101
    assert status(own) == 403
    assert status({"Origin": "http://elsewhere.test"} | cookie(served)) == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "elsewhere.test"}, 403),
        ({"Host": "localhost.elsewhere.test:80"}, 403),
        ({"Host": "localhost:8750"}, 200),
        ({"Host": "[::1]:8750"}, 200),
        ({"Host": "Desk.test"}, 200),
        ({"Origin": "http://elsewhere.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_other_hosts_and_origins_are_refused_even_with_the_token(served, headers, status):
    assert ask(served, "/", headers | {"Authorization": f"Bearer {served.token}"}).status == status


def test_it_listens_on_loopback_alone(served):
    listening = [c.laddr.ip for c in psutil.Process(served.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_a_short_token_and_a_busy_port_are_refused(served, upline, tmp_path, monkeypatch):
    busy = upline("serve", tmp_path / "case", "--port", served.address.partition(":")[2])
    assert (busy.status, "Try another --host or --port" in busy.err) == (1, True)
    monkeypatch.setenv("UPLINE_TOKEN", "secret")
    short = upline("serve", tmp_path / "case")
    assert (short.status, "at least 16" in short.err) == (1, True)

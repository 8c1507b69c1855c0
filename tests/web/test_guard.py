"""The guard, called in process: only the test of a busy port opens a socket, its own."""

import socket

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from avtts.errors import AvttsError
from avtts.web.guard import MAX_BODY, TOKEN_VARIABLE, Guard, access_for
from avtts.web.server import run_server

FRIEND = "https://friend.example"
app = FastAPI()
app.get("/")(lambda: "home")


@app.post("/{path:path}")
async def length(body: dict[str, str]):
    if "fail" in body:
        raise ValueError(body["fail"])
    return len(body["text"])


@pytest.fixture(autouse=True)
def no_token_from_outside(monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)


def client(host="127.0.0.1", **options):
    access = access_for(host, ["HTTPS://Friend.example:443/"], **options)
    return TestClient(Guard(app, access, {"/upload": 4 * MAX_BODY}), "http://localhost:8001")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "127.0.0.1:9"}, 200),
        ({"host": "[::1]:8001"}, 200),
        ({"host": "friend.example"}, 200),
        ({"host": "other.example:8001"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"origin": "http://localhost:8001"}, 200),
        ({"origin": FRIEND}, 200),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "video"}, 403),
        ({"sec-fetch-site": "cross-site", "referer": f"{FRIEND}/page"}, 200),
        ({"sec-fetch-site": "same-site", "referer": f"{FRIEND}.other.example/"}, 403),
    ],
)
def test_only_own_and_admitted_sites(headers, status):
    response = client().get("/", headers=headers)
    assert response.status_code == status
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
    shared = response.headers.get("access-control-allow-origin")
    assert shared == (FRIEND if headers.get("origin") == FRIEND else None)


def test_elsewhere_needs_the_token():
    token = "a-token-of-this-test"
    browser = client("0.0.0.0", token=token)
    assert browser.get("/").status_code == browser.get("/?token=é").status_code == 401
    assert browser.get("/", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert browser.get("/", headers={"authorization": f"Bearer {token}"}).status_code == 200
    asked = {"origin": FRIEND, "access-control-request-method": "POST"}
    assert browser.options("/", headers=asked).headers["access-control-allow-methods"] == "POST"
    response = browser.get(f"/?token={token}")
    assert (response.status_code, response.url.query) == (200, b"")
    assert "HttpOnly" in response.history[0].headers["set-cookie"]
    assert browser.get("/").json() == "home"
    assert browser.get("/", headers={"origin": "https://other.example"}).status_code == 403


def test_where_tokens_come_from(monkeypatch):
    assert access_for("localhost", token="kept").token is None
    assert None is not access_for("::").token != access_for("::").token
    monkeypatch.setenv(TOKEN_VARIABLE, "x" * 16)
    assert access_for("localhost").token == "x" * 16
    monkeypatch.setenv(TOKEN_VARIABLE, "short")
    with pytest.raises(AvttsError, match="16 or more"):
        access_for("::")


@pytest.mark.parametrize("origin", ["*", "friend.example", f"{FRIEND}/page", "null"])
def test_an_origin_names_one_site(origin):
    with pytest.raises(AvttsError, match="not an origin"):
        access_for("localhost", [origin])


def test_bodies_have_limits():
    body = {"text": "x" * MAX_BODY}
    assert client().post("/say", json=body).status_code == 413
    assert client().post("/upload/take", json=body).json() == MAX_BODY
    assert client().post("/say", content=iter([b" " * MAX_BODY] * 2)).status_code == 413


def test_failures_are_logged_without_users_text(caplog):
    assert client().post("/say", json={"fail": "private words"}).status_code == 500
    assert "ValueError" in caplog.text and "private" not in caplog.text


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(AvttsError, match=f"Port {port} is in use.*--port"):
            run_server(app, port=port)

"""The server holds a bounded number of uploaded bytes."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from starlette.requests import Request

from livefaces.web import upload_limiter
from tests.web.serving import TOKEN, jpeg

UPLOAD_BYTES = 1_000_000
UPLOAD = jpeg("s5").ljust(UPLOAD_BYTES, b"\0")


@pytest.fixture(autouse=True)
def capacity_for_two_uploads(monkeypatch):
    monkeypatch.setattr(upload_limiter, "MAX_IN_FLIGHT_BYTES", 2 * UPLOAD_BYTES)


@contextmanager
def stall_upload(server, path="/api/faces"):
    """Yield a connection whose request takes the whole capacity, once the server has begun to read its body."""
    headers = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nExpect: 100-continue"
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), 30) as connection:
        connection.sendall(f"POST {path} HTTP/1.1\r\n{headers}\r\nContent-Length: {2 * UPLOAD_BYTES}\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 100")
        yield connection


def test_uploads_beyond_the_capacity_wait_unread_and_then_succeed(client, monkeypatch):
    async def read_body(request):
        open_requests.append(request)
        open_counts.append(len(open_requests))
        return await original_read_body(request)

    def finish_request(recognizer, image):
        open_requests.pop()
        return []

    open_requests = []
    open_counts = []
    original_read_body = Request.body
    monkeypatch.setattr(Request, "body", read_body)
    monkeypatch.setattr("livefaces.Recognizer.faces", finish_request)
    with ThreadPoolExecutor(12) as pool:
        responses = list(pool.map(lambda _: client.post("/api/faces", content=UPLOAD), range(12)))
    assert [response.status_code for response in responses] == [200] * 12
    assert max(open_counts) <= 2


def test_an_upload_that_waits_too_long_gets_503_while_small_requests_pass(server, client, monkeypatch):
    monkeypatch.setattr(upload_limiter, "QUEUE_TIMEOUT_SECONDS", 0.1)
    with stall_upload(server):
        response = client.post("/api/faces", content=UPLOAD)
        assert client.post("/api/people/rename", json={"name": "s5", "new_name": "Ada"}).status_code == 200
    assert response.status_code == 503
    assert response.headers["Retry-After"] == "5"
    assert response.json()["reason"] == "busy"


def test_a_stalled_upload_gets_408_and_releases_its_capacity(server, client, monkeypatch):
    monkeypatch.setattr(upload_limiter, "READ_TIMEOUT_SECONDS", 0.5)
    with stall_upload(server) as connection:
        assert client.post("/api/faces", content=UPLOAD).json()[0]["name"] == "s5"
        assert connection.recv(12) == b"HTTP/1.1 408"

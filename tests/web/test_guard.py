"""Nothing is shown or changed without the token, and nothing large is read."""

import re
import shutil
import socket
import ssl
import struct
import tempfile
import zlib

import pytest

from livefaces import LivefacesError, UsageError
from livefaces.web.app import PAGE_FILES
from livefaces.web.listener import Listener, choose_token
from livefaces.web.uploads import MOST_BYTES, MOST_PICTURES
from tests.servers import make_certificate
from tests.web.serving import TOKEN, client_of, jpeg, served

METHODS = "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"


@pytest.fixture(scope="module")
def server(three_people, tmp_path_factory):
    """One for all the tests here, since none may change anything."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIVEFACES_TOKEN", TOKEN)
        with served(shutil.copy(three_people, tmp_path_factory.mktemp("guard"))) as server:
            yield server


@pytest.fixture
def anybody(server):
    with client_of(server.url, token=None) as client:
        yield client


def test_every_route_but_the_sign_in_needs_the_token(server, anybody):
    described = [re.sub("{.*?}", "1", path.replace("{place}", "visitors")) for path in server.app.openapi()["paths"]]
    others = "/", "/sign-out", "/api/openapi.json", "/docs", "/sign-in/", "/sign-in/%2e%2e/api/people"
    assert {"/api/faces", "/api/events", "/api/people/face", "/api/sources/1"} < set(described)
    for path in (*described, *others, *(f"/page/{name}" for name in PAGE_FILES)):
        assert {anybody.request(method, path).status_code for method in METHODS} == {401}, path
    assert anybody.get("/sign-in").status_code == 200


def test_only_the_whole_token_counts_and_never_in_an_address(server, anybody):
    cookie = f"livefaces-{server.url.rpartition(':')[2]}"
    for wrong in b"", TOKEN[:-1].encode(), TOKEN.encode() + b"x", b"\xff\xfe":
        for headers in {"Authorization": (b"Bearer " + wrong).strip()}, {"Cookie": f"{cookie}=".encode() + wrong}:
            assert anybody.get("/api/people", headers=headers).status_code == 401
    assert anybody.get("/api/people", params={"token": TOKEN}).status_code == 401


def test_signing_in_sets_a_cookie_that_scripts_and_other_sites_cannot_use(anybody):
    wrong = anybody.post("/sign-in", json={"token": "another"})
    assert (wrong.status_code, "set-cookie" in wrong.headers) == (401, False)
    assert TOKEN not in anybody.post("/sign-in", json={"token": [TOKEN]}).text
    assert anybody.post("/sign-in", json={"token": "x" * 2000}).status_code == 413
    cookie = anybody.post("/sign-in", json={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert anybody.get("/api/people").status_code == 200
    anybody.post("/sign-out")
    assert anybody.get("/api/people").status_code == 401


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Origin", "http://other.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
        ("Host", "other.example"),
        ("Host", "localhost.other.example:80"),
    ],
)
def test_another_site_is_refused_even_with_the_token(client, header, value):
    assert client.delete("/api/people?name=s5", headers={header: value}).status_code == 403
    assert client.post("/sign-in", json={"token": TOKEN}, headers={header: value}).status_code == 403
    assert len(client.get("/api/people").json()) == 3


def test_answers_are_not_cached_framed_or_run(client, anybody):
    for answer in client.get("/"), client.get("/api/people/face?name=s5"), client.get("/nothing"), anybody.get("/"):
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert (answer.headers["cache-control"], answer.headers["x-content-type-options"]) == ("no-store", "nosniff")
    assert client.get("/page/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "door.example", ""])
def test_another_host_needs_a_certificate(host):
    with pytest.raises(UsageError, match="certificate and its key"):
        Listener(host, 8765)


@pytest.mark.parametrize(
    ("address", "host"), [(8765, "127.0.0.1"), ("localhost:8765", "localhost"), ("[::1]:8765", "::1")]
)
def test_an_address_is_a_port_with_or_without_a_host(address, host):
    assert Listener.parse(address, None, None) == Listener(host, 8765)


def test_https_has_a_secure_cookie_and_knows_its_names(program, tmp_path):
    pem = make_certificate(program, tmp_path / "a.pem", "localhost", "-addext", "subjectAltName=IP:127.0.0.1")
    with (
        served(tmp_path / "g.db", Listener("127.0.0.1", 0, pem, pem.with_suffix(".key"))) as server,
        client_of(server.url, None, verify=ssl.create_default_context(cafile=pem)) as client,
    ):
        answer = client.post("/sign-in", json={"token": TOKEN}, headers={"Origin": server.url})
        assert server.url.startswith("https://") and "Secure" in answer.headers["set-cookie"]
    unbound = Listener("door.example", 443, pem, pem.with_suffix(".key"))
    assert [unbound.answers_to(host) for host in ("Door.example", "192.0.2.1:443", "other.example")] == [1, 1, 0]
    with pytest.raises(UsageError, match="no matching pair"):
        Listener("127.0.0.1", 0, pem, make_certificate(program, tmp_path / "b.pem").with_suffix(".key"))


def test_a_port_that_is_taken_is_said():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(LivefacesError, match="Choose another"):
        Listener("127.0.0.1", taken.getsockname()[1]).bind()


def test_a_token_is_long_and_else_random(monkeypatch):
    monkeypatch.setenv("LIVEFACES_TOKEN", "hunter2")
    with pytest.raises(UsageError, match="16 to") as refused:
        choose_token()
    monkeypatch.delenv("LIVEFACES_TOKEN")
    assert choose_token() != choose_token() and "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    ("framing", "sent"),
    [
        (f"Content-Length: {MOST_BYTES + 1}\r\n\r\n", 0),
        ("Transfer-Encoding: chunked\r\n\r\nfffffff\r\n", MOST_BYTES + 1),
    ],
    ids=["declared", "chunked"],
)
def test_too_many_bytes_are_refused_before_the_request_ends(server, framing, sent):
    head = f"POST /api/faces HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n{framing}"
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), 30) as connection:
        connection.sendall(head.encode() + bytes(sent))
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_too_many_pixels_are_refused_from_the_header(client):
    chunks = b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 8, 0, 0, 0, 0), b"IDAT"
    png = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    for answer in (
        client.post("/api/faces", content=png),
        client.post("/api/compare", files={"one": jpeg("s5"), "other": png}),
        client.post("/api/people", data={"name": "Ada"}, files={"pictures": png}),
    ):
        assert (answer.status_code, "64 megapixels" in answer.json()["error"]) == (413, True)
    many = [("pictures", b"x")] * (MOST_PICTURES + 1)
    assert client.post("/api/people", data={"name": "Ada"}, files=many).status_code == 413


def test_an_upload_never_reaches_a_file_and_names_none(client, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda file: 1 / 0)
    large = jpeg("s5") + bytes(3_000_000)
    assert client.post("/api/compare", files={"one": large, "other": large}).json()["same"]
    (path := tmp_path / "face.jpg").write_bytes(jpeg("s5"))
    assert client.post("/api/faces", content=str(path)).json()["reason"] == "unreadable"
    assert client.post("/api/compare", data={"one": str(path), "other": str(path)}).status_code == 422

"""What comes over HTTP, and whom a stream trusts."""

import io
import os
import re
import traceback
from contextlib import ExitStack
from hashlib import md5
from http.server import BaseHTTPRequestHandler
from itertools import cycle
from types import SimpleNamespace
from urllib.request import parse_http_list, parse_keqv_list

import pytest
from PIL import Image

from livefaces.errors import MediaError
from livefaces.media import certificates, feed, streams
from livefaces.media.feeds import Feeds
from livefaces.media.source import Source
from tests.forms import encoded
from tests.media.polling import changes, until
from tests.servers import RtspServer, http_server, make_certificate, wait_until

FOR_LOOPBACK = "-addext", "subjectAltName=IP:127.0.0.1"


def send(request, body=b"", status=200, *, sized=True, **headers):
    request.send_response(status)
    for name, value in ({"Content-Length": len(body)} if sized else {}).items() | headers.items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()
    request.wfile.write(body)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts a server, by default of the files in tmp_path. It has a `host` and the `requests` that came."""

    def files(request):
        if not (path := tmp_path / request.path.lstrip("/")).is_file():
            return send(request, status=404)
        first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers["Range"]).groups()
        send(request, path.read_bytes()[int(first) : int(last) + 1 if last else None], 206)

    def serve(answer=files, certificate=None):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append(self)
                answer(self)

            do_CONNECT = do_GET

        return SimpleNamespace(host=servers.enter_context(http_server(Handler, certificate)), requests=requests)

    serve.files = files
    monkeypatch.setattr(feed, "FIRST_RETRY_SECONDS", 0.02)
    with ExitStack() as servers:
        yield serve


@pytest.fixture(autouse=True)
def proxy(serve, monkeypatch, capfd):
    """In every test here, a proxy is set and gets nothing, and nothing is printed."""
    proxy = serve(lambda request: send(request, status=502))
    for name in "http_proxy", "https_proxy", "all_proxy":
        monkeypatch.setenv(name, f"http://{proxy.host}")
    monkeypatch.setenv("no_proxy", "other.example")
    yield
    assert (proxy.requests, capfd.readouterr()) == ([], ("", ""))


@pytest.fixture(scope="module")
def pems(program, tmp_path_factory):
    """Two self-signed certificates, an authority, and what it signed for 127.0.0.1 and for another host."""
    folder = tmp_path_factory.mktemp("certificates")
    made = {name: make_certificate(program, folder / f"{name}.pem") for name in ("own", "other")}
    made["authority"] = authority = make_certificate(program, folder / "authority.pem", "authority")
    signed = "-CA", authority, "-CAkey", authority.with_suffix(".key"), "-addext", "basicConstraints=CA:FALSE"
    made["signed"] = make_certificate(program, folder / "signed.pem", "door", *signed, *FOR_LOOPBACK)
    made["misnamed"] = make_certificate(program, folder / "misnamed.pem", "elsewhere.example", *signed)
    return made


@pytest.fixture
def clip(clean_clip, tmp_path):
    """Writes 8 frames into tmp_path."""
    return lambda name, options="": encoded(name, f"-frames 8 -g 4 {options}")(clean_clip, tmp_path)


def jpeg(scene):
    Image.fromarray(scene).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def played(address, **options):
    """The last frame of a recording."""
    with Feeds([Source(address, **options)]) as feeds:
        *_, last, end = arrivals = until(feeds, "ended")
    assert (changes(arrivals), end.reason) == (["ended"], "")
    return last.frame


def refusal(address, **options):
    with pytest.raises(MediaError) as caught, Feeds([Source(address, **options)]):
        pass
    assert "hush" not in "".join(traceback.format_exception(caught.value, limit=0))
    return caught.value


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", "-movflags faststart"),
        ("index at the end.mp4", "-s 1280x960 -crf 1 -preset ultrafast"),
        ("fragmented.mp4", "-movflags frag_keyframe+empty_moov"),
        ("a.ts", ""),
        ("a.m3u8", "-hls_time 0.1"),
        ("ranges.m3u8", "-hls_time 0.1 -hls_flags single_file -hls_segment_type fmp4"),
    ],
)
def test_a_recording_plays_at_its_own_speed_and_ends(name, options, clip, serve):
    path = clip(name, options)
    path.rename(path.with_name(name.replace(" ", "%20")))
    last = played(f"http://{serve().host}/{name}")
    assert last.index == 7 and last.time >= 7 / 25


def test_an_encrypted_playlist_plays(clip, serve, tmp_path, which_scene):
    (tmp_path / "a.key").write_bytes(os.urandom(16))
    (tmp_path / "key-info").write_text(f"a.key\n{tmp_path / 'a.key'}\n")
    clip("a.m3u8", f"-hls_time 0.1 -hls_key_info_file {tmp_path / 'key-info'}")
    assert which_scene(played(f"http://{serve().host}/a.m3u8").picture) == 7


def test_the_pieces_of_a_redirected_playlist_are_found_and_another_host_gets_no_login(clip, serve):
    def front(request):
        if not request.headers["Authorization"]:
            send(request, status=401, WWW_Authenticate='Basic realm="door"')
        elif request.path == "/door":
            send(request, b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nlow/a.m3u8\n")
        elif request.path == "/low/a.m3u8":
            send(request, status=302, Location=f"http://{store.host}/a.m3u8")
        else:
            send(request, status=404)

    clip("a.m3u8", "-hls_time 0.1")
    store = serve()
    assert played(f"http://ada:hush@{serve(front).host}/door").index == 7
    assert not any(request.headers["Authorization"] for request in store.requests)
    asking = serve(lambda request: send(request, status=401, WWW_Authenticate='Basic realm="door"'))
    away = serve(lambda request: send(request, status=302, Location=f"http://{asking.host}/"))
    assert "the login was refused" in str(refusal(f"http://ada:hush@{away.host}/"))
    assert [request.headers["Authorization"] for request in asking.requests] == [None]


@pytest.mark.parametrize("ending", ["closed", "inside a chunk", "after the last chunk", "short of its length"])
def test_a_live_fragmented_mp4_that_breaks_off_is_lost_and_tried_again(ending, clip, serve):
    data = clip("live.mp4", "-movflags frag_keyframe+empty_moov").read_bytes()
    chunk, chunked = b"%x\r\n%s\r\n" % (len(data), data), {"Transfer-Encoding": "chunked"}
    body, headers = {
        "closed": (data, {}),
        "inside a chunk": (chunk + b"99\r\n", chunked),
        "after the last chunk": (chunk + b"0\r\n\r\n", chunked),
        "short of its length": (data, {"Content-Length": 2**31}),
    }[ending]
    server = serve(lambda request: send(request, body, sized=False, **headers))
    with Feeds([Source(f"http://{server.host}/stream.mp4")], patient=True) as feeds:
        arrivals = until(feeds, "back")
    assert changes(arrivals)[:2] == ["lost", "back"]
    assert "the stream stopped" in next(arrival.reason for arrival in arrivals if arrival.kind == "lost")


def test_a_live_playlist_skips_an_expired_piece_and_is_lost_with_its_server(clip, serve, tmp_path):
    clip("a.m3u8", "-g 2 -hls_time 0.05 -hls_flags omit_endlist")
    (tmp_path / "a2.ts").unlink()
    down = []
    server = serve(lambda request: send(request, status=503) if down else serve.files(request))
    with Feeds([Source(f"http://{server.host}/a.m3u8")], patient=True) as feeds:
        wait_until(lambda: "/a3.ts" in [request.path for request in server.requests])
        down.append(True)
        arrivals = until(feeds, "lost")
    assert changes(arrivals) == ["lost"] and "status 503" in arrivals[-1].reason


@pytest.mark.parametrize(("path", "sized"), [("snapshot.jpg", True), ("snapshot.jpg", False), ("cgi?channel=1", True)])
def test_a_snapshot_address_is_polled_until_it_fails(path, sized, serve, scenes, which_scene):
    pictures = map(jpeg, scenes[:6])
    server = serve(lambda request: send(request, next(pictures, b"busy"), sized=sized))
    with Feeds([Source(f"http://{server.host}/{path}", rate=25)], patient=True) as feeds:
        *frames, lost = until(feeds, "lost")
    assert (changes(frames), frames[-1].frame.index, lost.kind) == ([], 5, "lost")
    assert all(which_scene(each.frame.picture) == each.frame.index <= each.time * 25 for each in frames)


def test_a_digest_login_is_preferred_to_sending_the_password(serve, scenes):
    def digest(*parts):
        return md5(":".join(parts).encode()).hexdigest()

    def camera(request):
        if login := request.headers["Authorization"]:
            said = parse_keqv_list(parse_http_list(login.removeprefix("Digest ")))
            if said["response"] == digest(digest("ada", "door", "hu/sh"), "n", digest("GET", request.path)):
                return send(request, next(pictures))
        request.send_response(401)
        for offer in "Basic", 'Digest nonce="n", algorithm=SHA-512-256,', 'Digest nonce="n",':
            request.send_header("WWW-Authenticate", f'{offer} realm="door"')
        request.end_headers()

    pictures, server = cycle([jpeg(scenes[0])]), serve(camera)
    with Feeds([Source(f"http://ada:hu/sh@{server.host}/picture?size=1")]) as feeds:
        assert changes(until(feeds, "frame") + until(feeds, "frame")) == []
    assert {str(request.headers["Authorization"])[:6] for request in server.requests} == {"None", "Digest"}


@pytest.mark.parametrize(
    ("shown", "own", "trusted"),
    [
        ("own", None, False),
        ("own", "own", True),
        ("other", "own", False),
        ("signed", None, True),
        ("signed", "own", False),
        ("misnamed", None, False),
        ("misnamed", "misnamed", True),
        ("misnamed", "authority", False),
    ],
)
def test_https_asks_only_a_trusted_server(shown, own, trusted, pems, clip, serve, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(pems["authority"]))
    clip("a.m3u8", "-hls_time 0.1")
    server = serve(certificate=pems[shown])
    address = f"https://ada:hush@{server.host}/a.m3u8"
    if trusted:
        assert played(address, certificate=pems.get(own)).index == 7
    else:
        assert (refusal(address, certificate=pems.get(own)).reason, server.requests) == ("untrusted", [])


@pytest.mark.parametrize("way", ["redirect", "playlist"])
@pytest.mark.parametrize(("scheme", "cause"), [("https", "certificate"), ("http", "from https to http")])
def test_a_trusted_server_cannot_lead_to_an_untrusted_one(way, scheme, cause, pems, clip, serve):
    clip("a.ts")
    other = serve(certificate=pems["other"] if scheme == "https" else None)
    there = f"{scheme}://{other.host}/a.ts"
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{there}\n#EXT-X-ENDLIST\n".encode()
    server = serve(
        lambda request: send(request, playlist, 302 if way == "redirect" else 200, Location=there), pems["own"]
    )
    assert cause in str(refusal(f"https://ada:hush@{server.host}/", certificate=pems["own"]))
    assert server.requests and not other.requests


def test_a_playlist_gets_no_local_file(clip, serve):
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{clip('a.ts').as_uri()}\n#EXT-X-ENDLIST\n".encode()
    assert refusal(f"http://{serve(lambda request: send(request, playlist)).host}/a.m3u8").reason == "unreadable"


def test_rtsps_and_rtmps_trust_as_https_does(pems, program, clean_clip, tmp_path, monkeypatch):
    def plays(address, **options):
        with Feeds([Source(address, **options)]) as feeds:
            return changes(until(feeds, "frame")) == []

    with RtspServer(program, clean_clip, tmp_path, certificate=pems["signed"]) as server:
        for address in server.secure_urls.values():
            assert refusal(address).reason == refusal(address, certificate=pems["own"]).reason == "untrusted"
            assert plays(address.replace("127.0.0.1", "localhost"), certificate=pems["signed"])
            with monkeypatch.context() as patch:
                patch.setenv("SSL_CERT_FILE", str(pems["authority"]))
                assert plays(address)
            with monkeypatch.context() as patch:  # as if the server had changed since our own handshake
                options = certificates.ffmpeg_tls_options(Source(address, certificate=pems["signed"]), 8)
                options["ca_file"] = str(pems["own"])
                patch.setattr(streams, "ffmpeg_tls_options", lambda *_, options=options: options)
                assert "FFmpeg refused the server's certificate" in str(refusal(address))


@pytest.mark.parametrize("count", [0, 2])
def test_a_certificate_file_holds_just_one(count, pems, tmp_path):
    (path := tmp_path / "door.pem").write_text(pems["own"].read_text() * count)
    assert "must hold one certificate" in str(refusal("https://127.0.0.1:1/", certificate=path))

from pathlib import Path

import pytest

from livefaces.errors import MediaError
from livefaces.media.source import Source


@pytest.mark.parametrize(
    ("address", "kind", "name"),
    [
        (0, "camera", "camera 0"),
        ("/dev/video2", "camera", "/dev/video2"),
        ("./my clips/a@b.mp4", "file", "./my clips/a@b.mp4"),
        (Path("rtsp/a.mp4"), "file", "rtsp/a.mp4"),
        (r"C:\clips\a@b.mp4", "file", r"C:\clips\a@b.mp4"),
        ("rtsp://cam:554/live?channel=1", "stream", "rtsp://cam:554/live?channel=1"),
        ("rtsp://ada:hunter2@cam:554/live", "stream", "rtsp://cam:554/live"),
        ("RTSP://ada@home:hun@t/e#r?2@[::1]:554/live", "stream", "RTSP://[::1]:554/live"),
        ("https://hunter2@cam/live", "stream", "https://cam/live"),
        ("http://cam/v?user=ada&pwd=hun@te#r2&size=1", "stream", "http://cam/v?user=ada&pwd=***&size=1"),
        ("http://cam/v?access_token=hunter2&apiKey=hunter2", "stream", "http://cam/v?access_token=***&apiKey=***"),
        ("rtsp://cam/user=ada_password=hunter2_channel=1", "stream", "rtsp://cam/user=ada_password=***"),
        ("http://cam:81/v?pwd=hun@ter2", "stream", "http://…"),
        ("ada:hunter2@cam/live", "stream", "cam/live"),
        ("rtsp//ada:hunter2@cam/live", "stream", "rtsp//cam/live"),
        (Path("rtsp://ada:hunter2@cam/live"), "stream", "rtsp:/cam/live"),
    ],
)
def test_names_hold_no_secret(address, kind, name):
    source = Source(address)
    assert (source.kind, source.name, repr(source)) == (kind, name, f"Source({name!r})")
    assert Source(address, label="door").name == "door"


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("RTSP://ada:p@s/s#1@cam/live", "rtsp://ada:p%40s%2Fs%231@cam/live"),
        ("rtsp://ada:p%40ss@cam/live", "rtsp://ada:p%40ss@cam/live"),
        ("rtsp://ada:@cam/live", "rtsp://ada:@cam/live"),
        ("http://cam/v?pwd=a@b", "http://cam/v?pwd=a@b"),
    ],
)
def test_the_login_is_escaped(address, url):
    assert Source(address).url() == url


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("ftp://ada:hunter2@cam/a.mp4", "starts with one of rtsp://"),
        ("ada:hunter2@cam/live", "starts with one of"),
        ("rtsp://ada:hunter2@cam/live?mail=a@b", "unclear where the password ends"),
        ("rtsp://ada:12/hunter2@cam/live", "unclear where the password ends"),
    ],
)
def test_a_doubtful_address_is_refused(address, cause):
    with pytest.raises(MediaError, match=cause) as refusal:
        Source(address).url()
    assert "hunter2" not in str(refusal.value)

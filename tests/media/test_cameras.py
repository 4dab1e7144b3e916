"""Cameras on each system, with stand-ins for the devices and for the system's list of them."""

import shutil
import sys
import threading
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from livefaces.errors import MediaError
from livefaces.media import cameras, devices, feed
from livefaces.media.feeds import Feeds
from livefaces.media.source import Source
from tests.camera import StandInCamera
from tests.media.polling import until
from tests.servers import wait_until

UNASKED, DENIED, ALLOWED = 0, 2, 3  # AVAuthorizationStatus
LEVELS = {"Door": 50, "Hall": 200}


class Computer:
    """Has the cameras of LEVELS, each of one grey. They are numbered in the order of their names, with no gaps."""

    def __init__(self, monkeypatch, system, folder):
        self.cameras = {
            name: StandInCamera(monkeypatch, [np.full((6, 8, 3), level, np.uint8)], rate=100)
            for name, level in LEVELS.items()
        }
        self.permission, self.answer, self.folder = ALLOWED, ALLOWED, folder
        monkeypatch.setattr(devices, "SYSTEM", system)
        monkeypatch.setattr(devices, "_LINUX_DEVICES", folder / "class")
        monkeypatch.setattr(cameras, "open_device", self._open)
        monkeypatch.setattr(av.device, "enumerate_input_devices", self._directshow)
        monkeypatch.setitem(sys.modules, "AVFoundation", self._avfoundation())
        monkeypatch.setattr(feed, "FIRST_RETRY_SECONDS", 0.02)
        self.plug_in(*LEVELS)

    def plug_in(self, *names):
        """Only these."""
        self.names = names
        shutil.rmtree(self.folder / "class", ignore_errors=True)
        for name, camera in self.cameras.items():
            camera.plugged_in, camera.address = name in names, names.index(name) if name in names else None
            if name in names:
                self.add_node(camera.address, name)

    def add_node(self, number, name, index=0, bus="usb"):
        node, device = self.folder / f"class/video{number}", self.folder / name
        for folder in node, device, self.folder / bus:
            folder.mkdir(parents=True, exist_ok=True)
        (device / "subsystem").unlink(missing_ok=True)
        (device / "subsystem").symlink_to(self.folder / bus)
        (node / "device").symlink_to(device)
        (node / "name").write_text(f"{name}\n")
        (node / "index").write_text(f"{index}\n")

    def _open(self, number):
        name = self.names[number] if number < len(self.names) else "Door"
        return self.cameras[name].open(number if self.permission == ALLOWED else -1)

    def _directshow(self, format):
        kinds = ["video"] if self.permission == ALLOWED else []
        microphone = av.device.DeviceInfo("@device_cm_{33D9A762-90C8}", "Microphone", False, [])
        return [*(av.device.DeviceInfo(f"@device_pnp_{name}", name, False, kinds) for name in self.names), microphone]

    def _avfoundation(self):
        def listed(kind):
            names = reversed(self.names) if kind == "vide" else ()
            return [SimpleNamespace(uniqueID=f"id {name}".__str__, localizedName=name.__str__) for name in names]

        def prompt(kind, handler):
            def answer():
                self.permission = self.answer
                handler(self.answer == ALLOWED)

            threading.Timer(0.05, answer).start()

        return SimpleNamespace(
            AVMediaTypeVideo="vide",
            AVMediaTypeMuxed="muxx",
            AVAuthorizationStatusNotDetermined=UNASKED,
            AVAuthorizationStatusAuthorized=ALLOWED,
            AVCaptureDevice=SimpleNamespace(
                devicesWithMediaType_=listed,
                authorizationStatusForMediaType_=lambda kind: self.permission,
                requestAccessForMediaType_completionHandler_=prompt,
            ),
        )


@pytest.fixture
def computer(monkeypatch, tmp_path):
    return lambda system: Computer(monkeypatch, system, tmp_path)


def levels(arrivals):
    return {int(arrival.frame.picture.luma[0, 0]) for arrival in arrivals if arrival.frame}


@pytest.mark.parametrize("system", ["darwin", "win32", "linux"])
def test_the_camera_that_inherits_a_number_is_not_taken_for_the_lost_one(system, computer):
    machine = computer(system)
    with Feeds([Source(0, "Door")]) as feeds:
        arrivals = until(feeds, "frame")
        machine.plug_in("Hall")
        wait_until(lambda: "Door is unplugged" in feeds.health()[0].reason)
        machine.plug_in(*(("Door", "Hall") if system == "darwin" else ("Hall", "Door")))
        arrivals += until(feeds, "back") + until(feeds, "frame")
    assert levels(arrivals) == {LEVELS["Door"]} and not machine.cameras["Hall"].opened_on


def test_directshow_is_not_asked_for_a_number_that_is_still_open(computer):
    machine = computer("win32")
    with Feeds([Source(0, "Door"), Source(1, "Hall")]) as feeds:
        machine.plug_in("Hall")
        until(feeds, "lost")
        machine.plug_in("Hall", "Door")
        wait_until(lambda: "another source is open as camera 1" in feeds.health()[0].reason)
        assert [health.state for health in feeds.health()] == ["lost", "live"]


@pytest.mark.parametrize(
    ("system", "order"),
    [("linux", "FOURCC FRAME_WIDTH FRAME_HEIGHT FPS"), ("win32", "FPS FRAME_WIDTH FRAME_HEIGHT FOURCC")],
)
def test_settings_come_in_the_order_that_keeps_mjpg(system, order, computer):
    machine = computer(system)
    with Feeds([Source(0, size_wh=(1280, 720), rate=15)]):
        assert list(machine.cameras["Door"].settings) == [getattr(cv2, f"CAP_PROP_{name}") for name in order.split()]


def test_macos_waits_for_the_answer_to_its_prompt(computer):
    machine = computer("darwin")
    machine.permission = UNASKED
    with Feeds([Source(1)]) as feeds:
        assert levels(until(feeds, "frame")) == {LEVELS["Hall"]}
    machine.permission, machine.answer = UNASKED, DENIED
    with pytest.raises(MediaError, match=r"camera 1: cameras are not allowed.*System Settings"), Feeds([Source(1)]):
        pass


@pytest.mark.parametrize(("system", "advice"), [("darwin", "System Settings > Privacy"), ("win32", "desktop apps")])
def test_a_denied_camera_is_told_from_none(system, advice, computer):
    machine = computer(system)
    machine.permission = DENIED
    listed = cameras.list_cameras()
    assert [(each.index, each.name, advice in each.problem) for each in listed] == [
        (0, "Door", True),
        (1, "Hall", True),
    ]
    machine.plug_in()
    assert cameras.list_cameras() == []
    with pytest.raises(MediaError, match="there is no such camera"), Feeds([Source(0)]):
        pass


def test_linux_lists_neither_metadata_nor_codec_nodes(computer):
    machine = computer("linux")
    machine.add_node(2, "Hall", index=1)
    machine.add_node(3, "unicam-image", bus="platform")
    machine.add_node(10, "bcm2835-codec-decode", bus="vchiq-bus")
    machine.add_node(12, "Yard")
    listed = [(each.index, each.name, each.size_wh, bool(each.problem)) for each in cameras.list_cameras()]
    assert listed == [(0, "Door", (8, 6), False), (1, "Hall", (8, 6), False), (12, "Yard", None, True)]


@pytest.mark.parametrize(
    ("exists", "allowed", "advice"),
    [(False, False, "Plug it in"), (True, False, "usermod -aG video"), (True, True, "fuser")],
)
def test_the_advice_on_linux(exists, allowed, advice, tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "SYSTEM", "linux")
    monkeypatch.setattr(cameras.os, "access", lambda *_: allowed)  # root may read anything
    assert advice in cameras.why_unavailable(str(tmp_path if exists else tmp_path / "video0"))


def test_opencv_is_quiet_about_a_device_that_is_no_camera(tmp_path, capfd):
    with pytest.raises(MediaError):
        cameras.Camera(Source(tmp_path / "video0"))
    assert capfd.readouterr() == ("", "")

"""Cameras, through OpenCV."""

import os
import re
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Lock
from time import monotonic

import cv2

from livefaces.errors import MediaError
from livefaces.media import devices
from livefaces.media.picture import Picture
from livefaces.media.source import Source

_FIRST_NUMBERS = range(4)  # tried even where Linux lists no plain camera, as in a container
_WARM_UP_READS = 5  # some cameras fail their first reads
_WARM_UP_SECONDS = 3.0
_LIST_THEM = "`livefaces doctor` lists the cameras."

_opening = Lock()
_open_numbers: list[int | str] = []


@dataclass(frozen=True)
class CameraInfo:
    """A camera that this machine has. It either gave a picture of `size_wh` or has a `problem`."""

    index: int
    name: str
    size_wh: tuple[int, int] | None
    problem: str | None = None


def open_device(address: int | str) -> cv2.VideoCapture:
    # Left to choose, OpenCV would try a device path as a file name pattern, and each backend counts its own way.
    backend = {"darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_DSHOW}.get(devices.SYSTEM, cv2.CAP_V4L2)
    return cv2.VideoCapture(address, backend)


def device_of(source: Source) -> devices.Device | None:
    """The device that the source's number stands for just now. udev's links keep to one device by themselves."""
    number = re.fullmatch(r"(?:/dev/video)?([0-9]+)", str(source.address))
    return devices.list_devices().get(int(number[1])) if number else None


class Camera:
    """An open camera that has given a first picture. Given a `device`, it is that one, whatever its number is now."""

    def __init__(self, source: Source, device: devices.Device | None = None) -> None:
        self._source = source
        self._address = source.address if isinstance(source.address, int) else os.fspath(source.address)
        if device:
            self._address = self._number_of(device)
        elif devices.SYSTEM != "linux":  # it would be unknown what comes back under this number
            raise MediaError(f"{source.name}: there is no such camera. Plug it in. {_LIST_THEM}")
        if not devices.camera_allowed():
            raise MediaError(
                f"{source.name}: cameras are not allowed. Allow your terminal under System Settings > "
                "Privacy & Security > Camera, and start the terminal again."
            )
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # it logs each failed read
        with _opening:
            # DirectShow would hand over the pictures of the camera that was opened under this number before.
            if devices.SYSTEM == "win32" and self._address in _open_numbers:
                raise MediaError(f"{source.name}: another source is open as camera {self._address}. Start again.")
            self._device = open_device(self._address)
            _open_numbers.append(self._address)
        try:
            if not self._device.isOpened() or not self._start():
                raise MediaError(f"{source.name}: {why_unavailable(self._address)}")
            if device and self._number_of(device) != self._address:
                raise MediaError(f"{source.name}: the cameras were renumbered while it was opened. Try again.")
        except BaseException:
            self.close()
            raise

    def _number_of(self, device: devices.Device) -> int:
        for number, each in devices.list_devices().items():
            if each.id == device.id:
                return number
        raise MediaError(f"{self._source.name}: {device.name} is unplugged. Plug it back into the same port.")

    def _start(self) -> bool:
        size_wh, rate = self._source.size_wh, self._source.rate
        # Uncompressed, a USB 2 camera manages 720p at only 10 frames a second.
        steps = [
            {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG")} if size_wh else {},
            {cv2.CAP_PROP_FRAME_WIDTH: size_wh[0], cv2.CAP_PROP_FRAME_HEIGHT: size_wh[1]} if size_wh else {},
            {cv2.CAP_PROP_FPS: rate} if rate else {},
        ]
        # V4L2 fits each setting to those before it. DirectShow forgets the format at each later one.
        for step in reversed(steps) if devices.SYSTEM == "win32" else steps:
            for setting, value in step.items():
                self._device.set(setting, value)
        deadline = monotonic() + _WARM_UP_SECONDS
        for _ in range(_WARM_UP_READS):
            if picture := self._read():
                self.first = picture
                return True
            if monotonic() > deadline:
                break
        return False

    def pictures(self, stopping: Event) -> Generator[tuple[Picture, float | None]]:
        yield self.first, None
        while not stopping.is_set():
            # A USB camera's odd damaged frame fails one read.
            if not (picture := self._read() or self._read()):
                raise MediaError(f"{self._source.name}: the camera stopped giving pictures. Check its cable.")
            yield picture, None

    def _read(self) -> Picture | None:
        try:
            good, image = self._device.read()
        except cv2.error:
            return None
        return Picture.from_array(image) if good else None

    def close(self) -> None:
        self._device.release()
        _open_numbers.remove(self._address)


def why_unavailable(address: int | str) -> str:
    """The likely cause and its cure. OpenCV gives no cause."""
    if devices.SYSTEM == "darwin":
        return "it is in use or gives no picture. Close other programs that use it, and open the laptop's lid."
    if devices.SYSTEM == "win32":
        return (
            "it is in use or not allowed. Close other programs that use it, and allow desktop apps under "
            "Settings > Privacy & security > Camera."
        )
    device = f"/dev/video{address}" if isinstance(address, int) else address
    if not Path(device).exists():
        return f"there is no such camera. Plug it in, or in a container pass `--device {device}`. {_LIST_THEM}"
    if not os.access(device, os.R_OK | os.W_OK):
        return f"you may not use {device}. Run `sudo usermod -aG video $USER`, and log in again."
    return f"it is in use or gives no picture. Close the program that `fuser -v {device}` names. {_LIST_THEM}"


def list_cameras() -> list[CameraInfo]:
    """The cameras, each tried for one picture."""
    found, cameras = devices.list_devices(), []
    for index in sorted({*_FIRST_NUMBERS, *(number for number, each in found.items() if not each.doubtful)}):
        source, device = Source(index), found.get(index)
        name = device.name if device else source.name
        try:
            camera = Camera(source, device)
        except MediaError as error:
            if device and not device.doubtful:
                cameras.append(CameraInfo(index, name, None, str(error).removeprefix(f"{source.name}: ")))
            continue
        camera.close()
        cameras.append(CameraInfo(index, name, (camera.first.width, camera.first.height)))
    return cameras

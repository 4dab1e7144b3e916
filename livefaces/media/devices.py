"""What the system knows of its cameras, and OpenCV does not tell: which are there, and whether they may be used."""

import sys
from dataclasses import dataclass
from pathlib import Path
from threading import Event

SYSTEM: str = sys.platform
PROMPT_SECONDS = 120.0  # to find macOS's permission prompt behind other windows, and answer it
_LINUX_DEVICES = Path("/sys/class/video4linux")
_MICROPHONES = "{33D9A762-"  # how DirectShow's category of audio inputs starts


@dataclass(frozen=True)
class Device:
    """`id` stays while numbers change, and may hold the port. A `doubtful` device need not be a camera."""

    id: str
    name: str
    doubtful: bool = False


def list_devices() -> dict[int, Device]:
    """By the number that OpenCV gives each just now."""
    return {"darwin": _macos_devices, "win32": _windows_devices}.get(SYSTEM, _linux_devices)()


def camera_allowed() -> bool:
    """On macOS, asks a user who has not yet decided, and waits. OpenCV would ask too, but fails at once."""
    if SYSTEM != "darwin":
        return True
    import AVFoundation as macos

    def status() -> int:
        return macos.AVCaptureDevice.authorizationStatusForMediaType_(macos.AVMediaTypeVideo)

    if status() == macos.AVAuthorizationStatusNotDetermined:
        answered = Event()
        macos.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
            macos.AVMediaTypeVideo, lambda granted: answered.set()
        )
        answered.wait(PROMPT_SECONDS)
    return status() == macos.AVAuthorizationStatusAuthorized


def _macos_devices() -> dict[int, Device]:
    """The list and the order of OpenCV's cap_avfoundation_mac.mm."""
    import AVFoundation as macos

    kinds = macos.AVMediaTypeVideo, macos.AVMediaTypeMuxed
    found = [each for kind in kinds for each in macos.AVCaptureDevice.devicesWithMediaType_(kind)]
    devices = [Device(str(each.uniqueID()), str(each.localizedName())) for each in found]
    return dict(enumerate(sorted(devices, key=lambda device: device.id)))


def _windows_devices() -> dict[int, Device]:
    """FFmpeg and OpenCV go through the same DirectShow list. FFmpeg adds the microphones after it."""
    from livefaces.media.ffmpeg import av

    try:
        found = av.device.enumerate_input_devices("dshow")
    except av.FFmpegError:
        return {}
    return {
        number: Device(each.name, each.description)
        for number, each in enumerate(found)
        if each.media_types != ["audio"] and _MICROPHONES not in each.name  # a denied device may show no types
    }


def _linux_devices() -> dict[int, Device]:
    devices = {}
    for node in _LINUX_DEVICES.glob("video[0-9]*"):
        try:
            name, index = ((node / part).read_text(errors="replace").strip() for part in ("name", "index"))
        except OSError:  # unplugged just now
            continue
        # A camera's later nodes carry its metadata, and a Raspberry Pi's codecs have nodes on the chip's own buses.
        bus = node / "device" / "subsystem"
        doubtful = index != "0" or (bus.exists() and bus.resolve().name not in ("usb", "pci"))
        port = (node / "device").resolve()
        devices[int(node.name.removeprefix("video"))] = Device(f"{name} {port} {index}", name, doubtful)
    return devices

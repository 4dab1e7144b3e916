"""The settings of `livefaces watch`: its sources and hooks, and the TOML file that stands in for its options."""

import os
import re
import stat
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from livefaces.cli.terminal import say
from livefaces.errors import UsageError
from livefaces.live.hooks.alerts import Hook, as_hook
from livefaces.media.source import Source
from livefaces.text import printable

LARGEST_FILE = 1_000_000  # bytes; a camera takes about a hundred
FASTEST_RATE = 1000

Kind = tuple[str, tuple[type, ...]]
_TEXT: Kind = "text in quotes", (str,)
_NUMBER: Kind = "a number", (int, float)
_KEYS: dict[str, Kind] = {
    **dict.fromkeys(["gallery", "descriptor", "onnx_mean", "onnx_std"], _TEXT),
    **dict.fromkeys(["strictness", "keep_sightings", "keep_faces", "visit_gap"], _NUMBER),
    "webhook": ("an address in quotes, a list of them, or tables that are headed [[webhook]]", (str, list)),
    "mqtt": ("an address in quotes, or a table that is headed [mqtt]", (str, dict)),
    **dict.fromkeys(["web_certificate", "web_key"], _TEXT),
    "web": ('a port, or "HOST:PORT"', (int, str)),
    "source": ("tables that are headed [[source]]", (list,)),
}
_SOURCE_KEYS: dict[str, Kind] = {
    "address": ("a camera's number, or an address in quotes", (int, str)),
    "label": _TEXT,
    "size": _TEXT,
    "rate": _NUMBER,
    "rotate": ("0, 90, 180 or 270", (int,)),
    "certificate": _TEXT,
    "zone": ("[x, y, width, height], or a list of those", (list,)),
    "min_face": _NUMBER,
}
_HOOK_KEYS: dict[str, Kind] = {
    "url": _TEXT,
    **dict.fromkeys(["events", "people"], ('a list in quotes, such as ["one", "two"]', (list,))),
    "quiet_time": _NUMBER,
    **dict.fromkeys(["snapshot", "sentence"], ("true or false", (bool,))),
}


def make_source(
    address: int | str,
    label: str | None = None,
    size: str | None = None,
    rate: float | None = None,
    rotate: int = 0,
    certificate: str | Path | None = None,
    zone: Sequence[Any] = (),
    min_face: float = 0,
) -> Source:
    if re.fullmatch("[0-9]+", text := str(address)) or isinstance(address, int):
        if not re.fullmatch("[0-9]{1,4}", text):
            raise UsageError("a camera's number is from 0 to 9999. `livefaces doctor` lists the cameras.")
        address = int(text)
    elif not text.strip() or "\0" in text:
        raise UsageError("a source is empty or broken. Give a camera's number, a stream's address or a file.")
    if label is not None and not (0 < len(label.strip()) <= 100 and printable(label) == label):
        raise UsageError("a label has 1 to 100 characters, and no control characters")
    sides = re.fullmatch(r"([1-9][0-9]{1,3})[x×]([1-9][0-9]{1,3})", size or "")
    if size is not None and not sides:
        raise UsageError("a size is WIDTHxHEIGHT, such as 1280x720")
    if rate is not None and not 0 < rate <= FASTEST_RATE:
        raise UsageError(f"a rate is above 0 and at most {FASTEST_RATE} frames a second, not {rate}")
    if zone and not isinstance(zone[0], str | list):
        zone = [zone]
    zones: Any = [each.split(",") if isinstance(each, str) else each for each in zone]
    size_wh = (int(sides[1]), int(sides[2])) if sides else None
    return Source(address, label, size_wh, rate, rotate, certificate, zones, min_face)


def labelled_sources(
    addresses: Sequence[str],
    labels: Sequence[str],
    size: str | None,
    rate: float | None,
    rotate: int,
    certificate: Path | None,
    zones: Sequence[str],
    min_face: float,
) -> list[Source]:
    if labels and len(labels) != len(addresses):
        raise UsageError(f"give one --label for each source, or none: there are {len(labels)} for {len(addresses)}")
    sources = [
        make_source(each, labels[at] if labels else None, size, rate, rotate, None, zones, min_face)
        for at, each in enumerate(addresses)
    ]
    cameras, snapshots = any(s.kind == "camera" for s in sources), any(s.scheme.startswith("http") for s in sources)
    if not cameras and (size or (rate and not snapshots)):
        raise UsageError("--size and --rate are asked of a camera. Set a stream's on the device that sends it.")
    if certificate and not any(source.secure for source in sources):
        raise UsageError("--certificate is for an https://, rtsps:// or rtmps:// stream")
    return [replace(source, certificate=certificate) if source.secure else source for source in sources]


def with_wishes(settings: Mapping[str, Any], wishes: Mapping[str, Any]) -> dict[str, Any]:
    """The settings' `webhook` and `mqtt`, each hook with these fields of a `Hook` replaced."""
    webhooks, mqtt = settings.get("webhook", ()), settings.get("mqtt")
    if not wishes:
        return {}
    if not (webhooks or mqtt):
        raise UsageError("the options for alerts need somebody to tell. Add --webhook or --mqtt.")
    return {
        "webhook": [replace(as_hook(each), **wishes) for each in webhooks],
        "mqtt": None if mqtt is None else replace(as_hook(mqtt), **wishes),
    }


def read_settings(path: Path) -> dict[str, Any]:
    """The file's values by key, with hooks as `Hook`s and sources as `Source`s. Paths start from its folder."""
    settings, folder = _load(path), path.absolute().parent
    try:
        _check(settings, _KEYS, "")
        if isinstance(settings.get("webhook"), str):
            settings["webhook"] = [settings["webhook"]]
        for key, kinds in ("webhook", (str, dict)), ("source", (dict,)):
            if not all(type(each) in kinds for each in settings.get(key, ())):
                raise UsageError(f'"{key}" takes {_KEYS[key][0]}')
        if "webhook" in settings:
            settings["webhook"] = [_hook(each, f"[[webhook]] {at}") for at, each in enumerate(settings["webhook"], 1)]
        if "mqtt" in settings:
            settings["mqtt"] = _hook(settings["mqtt"], "[mqtt]")
        settings["source"] = [_source(table, at, folder) for at, table in enumerate(settings.get("source", ()), 1)]
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    for key in settings.keys() & {"gallery", "web_certificate", "web_key"}:
        settings[key] = _beside(folder, settings[key])
    if settings.get("descriptor", "").lower().endswith(".onnx"):
        settings["descriptor"] = _beside(folder, settings["descriptor"])
    secret = {"webhook", "mqtt"} & settings.keys() or any("@" in str(each.address) for each in settings["source"])
    if secret and os.name == "posix" and path.stat().st_mode & stat.S_IROTH:
        say(f"{path} may hold secrets, and every user can read it. Close it with chmod 600.")
    return settings


def _load(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) <= LARGEST_FILE:
            return tomllib.loads(content.decode("utf-8-sig"))
        cause = "is too large for a settings file"
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except tomllib.TOMLDecodeError as error:  # it gives the line, and never quotes a value
        cause = f"is not valid TOML: {error}"
    except ValueError, RecursionError:
        cause = "is not TOML in UTF-8"
    raise UsageError(f"{path} {cause}. Check the file given with --settings.")


def _check(table: Mapping[str, object], keys: Mapping[str, Kind], where: str) -> None:
    for key, value in table.items():
        if where and key in _KEYS:
            raise UsageError(f'"{key}" is{where}. Move it above the first heading in brackets.')
        if key not in keys:
            near = get_close_matches(key, keys, 1)
            advice = f'Did you mean "{near[0]}"?' if near else f"The keys are {', '.join(keys)}."
            raise UsageError(f'unknown key "{key}"{where}. {advice}')
        if type(value) not in keys[key][1] or value == "" or (isinstance(value, str) and "\0" in value):
            raise UsageError(f'"{key}"{where} takes {keys[key][0]}')
        if isinstance(value, int) and value.bit_length() > 63:  # TOML's own limit, which tomllib does not hold to
            raise UsageError(f'"{key}"{where} is too large')


def _hook(table: str | dict[str, Any], heading: str) -> Hook:
    if isinstance(table, str):
        return Hook(table)
    _check(table, _HOOK_KEYS, f" in {heading}")
    if "url" not in table:
        raise UsageError(f'{heading} needs a "url"')
    for key in "events", "people":
        if table.get(key) == [] or not all(isinstance(each, str) for each in table.get(key, ())):
            raise UsageError(f'"{key}" in {heading} takes {_HOOK_KEYS[key][0]}')
    return Hook(**table)


def _source(table: dict[str, Any], number: int, folder: Path) -> Source:
    _check(table, _SOURCE_KEYS, f" in [[source]] {number}")
    if "address" not in table:
        raise UsageError(f'[[source]] {number} needs an "address"')
    if "certificate" in table:
        table["certificate"] = _beside(folder, table["certificate"])
    source = make_source(**table)
    if source.kind == "file":
        source = replace(source, address=_beside(folder, str(source.address)))
    return source


def _beside(folder: Path, path: str) -> str:
    return str(folder / os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)

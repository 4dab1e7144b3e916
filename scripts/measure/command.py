"""Run livefaces and other programs as a user does, and time them."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from scripts.measure.report import fail_on

LIVEFACES = sys.executable, "-m", "livefaces"
MEMORY_INTERVAL = 0.02


class Run(NamedTuple):
    seconds: float
    first_line: float  # seconds until the first record
    records: list[dict[str, Any]]


def run(*arguments: object, repeats: int = 1) -> Run:
    """The whole command, start-up included. Of several runs, the one of median length."""
    return sorted((_once(arguments) for _ in range(repeats)), key=lambda each: each.seconds)[repeats // 2]


def peak_megabytes(*arguments: object) -> int:
    """The resident memory of the command and its workers together. Looking takes time, so this run is not timed."""
    peak = 0
    with psutil.Popen(_command(arguments), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(MEMORY_INTERVAL)
    fail_on({f"livefaces {arguments[0]} failed": process.returncode != 0})
    return round(peak / 2**20)


def timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def call(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"this needs the program {name}")


def ffmpeg(*arguments: object) -> None:
    call(program("ffmpeg"), "-v", "error", "-nostdin", "-y", *arguments)


def _command(arguments: tuple[object, ...]) -> list[str]:
    return [*LIVEFACES, *map(str, arguments), "--format", "jsonl"]


def _once(arguments: tuple[object, ...]) -> Run:
    began = time.perf_counter()
    with subprocess.Popen(_command(arguments), stdout=subprocess.PIPE, encoding="utf-8") as process:
        lines, first_line = [process.stdout.readline()], time.perf_counter() - began
        lines += process.stdout
    seconds = time.perf_counter() - began
    fail_on({f"livefaces {arguments[0]} failed": process.returncode != 0})
    return Run(seconds, first_line, [json.loads(line) for line in lines if line])

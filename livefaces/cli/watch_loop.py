"""Run a watch to its end, on the dashboard or as printed events."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from livefaces.cli.options import Format
from livefaces.cli.recognition import rebuild_reporter, say_if_empty
from livefaces.cli.serve import invitation, serving
from livefaces.cli.terminal import say
from livefaces.dashboard import Dashboard
from livefaces.dashboard.screen import can_draw_on
from livefaces.errors import LivefacesError, UsageError
from livefaces.live import Watch
from livefaces.live.hooks import Hooks
from livefaces.live.hooks.messages import EVENT_FIELDS, event_record
from livefaces.outputs.records import RecordWriter
from livefaces.results import EventKind, FrameResult
from livefaces.text import printable
from livefaces.web.listener import Listener
from livefaces.web.subscriber import Subscriber

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run_watch(
    watch: Watch,
    format: Format | None,
    recognition: dict[str, Any],
    *,
    web: str | int | None = None,
    web_certificate: str | Path | None = None,
    web_key: str | Path | None = None,
    **hook_settings: Any,
) -> None:
    """Opens the watch, and runs it until its sources end, a signal comes, or nobody reads the output any more.

    `recognition` holds the arguments of the watch's `Recognizer`, since the server at `web` has one of its own.
    """
    if web is None and (web_certificate or web_key):
        raise UsageError("--web-certificate and --web-key go with --web")
    listener = None if web is None else Listener.parse(web, web_certificate, web_key)
    format = format or (Format.TABLE if sys.stdout.isatty() else Format.JSONL)
    tell: Callable[[str], None] = _say_if_heard
    show: Callable[[FrameResult], None]
    hooks = Hooks(watch, lambda trouble: tell(trouble), **hook_settings)
    watch.recognizer.people.progress = rebuild_reporter(lambda line: tell(line))
    keeps = {f"keeps_{what}": bool(hook_settings.get(f"keep_{what}")) for what in ("sightings", "faces")}
    live = Subscriber(watch, **keeps) if listener else None
    # The server starts first, so that a port that is taken is reported before any camera is switched on.
    page = serving(listener, recognition, lambda trouble: tell(trouble), live=live) if listener else nullcontext()
    with page as server, watch, stopped_by_signals(watch.stop), hooks, ExitStack() as screen:
        try:
            if link := invitation(server) if server else "":
                say(link)
            if format == Format.TABLE and can_draw_on(sys.stdout):
                dashboard = screen.enter_context(Dashboard(watch, link))
                show, tell = dashboard.show, dashboard.notify
            else:
                say_if_empty(watch.recognizer)
                say(f"Watching {', '.join(source.name for source in watch.sources)}. Ctrl-C stops.")
                show = screen.enter_context(_printed(watch, format))
            for result in watch:
                hooks.take(result)
                if live:
                    live.take(result)
                show(result)
        finally:
            tell = _say_if_heard  # what the hooks report as they close must outlast the screen
    if broken := [health.reason for health in watch.health() if health.state == "ended" and health.reason]:
        raise LivefacesError(" ".join(broken))


@contextmanager
def stopped_by_signals(stop_work: Callable[[], None]) -> Iterator[None]:
    def stop(number: int, frame: object) -> None:
        stop_work()
        if number == signal.SIGINT:  # a second Ctrl-C does not wait for the hooks
            signal.signal(number, before[number])

    # nohup asks for a signal to be ignored.
    before = {each: signal.signal(each, stop) for each in STOP_SIGNALS if signal.getsignal(each) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _printed(watch: Watch, format: Format) -> Iterator[Callable[[FrameResult], None]]:
    """If the output fails, the watch still ends in order, so that the hooks hear of everybody's leaving."""
    records = RecordWriter(EVENT_FIELDS, format)
    failures: list[OSError] = []

    def show(result: FrameResult) -> None:
        for event in result.events:
            try:
                if format == Format.TABLE:  # a real table could be drawn only at the end
                    who = "" if event.track is None else f"  track {event.track}  {event.label}"
                    print(printable(f"{event.at:%F %T}  {event.source}  {event.event:<11}{who}"), flush=True)
                else:
                    records.write(event_record(event))
            except OSError as error:
                failures.append(error)
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again at exit
                watch.stop()
            if event.event == EventKind.SOURCE_LOST:
                reason = next(health.reason for health in watch.health() if health.source.name == event.source)
                _say_if_heard(f"{reason or f'{event.source} was lost.'} Retrying.")

    yield show
    if failures and not isinstance(failures[0], BrokenPipeError):
        raise LivefacesError(f"the events cannot be written ({failures[0].strerror}). Check where they are sent.")


def _say_if_heard(message: str) -> None:
    with suppress(OSError):  # a closed terminal or log must not stop a hook's thread
        say(message)

"""Messages and progress, on standard error."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from livefaces.text import printable

# The library knows no options, so the way to follow its advice is added here, by the error's reason.
HINTS = {
    "already_enrolled": "To force it, add --force.",
    "unlike": "To force it, add --force.",
    "different_people": "The option is --force.",
    "no_gallery": "The option is --gallery.",
    "not_a_gallery": "The option is --gallery.",
    "no_person": "See: livefaces people list",
    "no_row": "See: livefaces people show NAME",
    "name_taken": "See: livefaces people merge --help",
    "no_folder": "The option is --out DIR.",
    "bad_results": "The option is --out DIR.",
    "not_kept": "The option is --keep-faces.",
    "group": "The option is --face N.",
    "model_scaling": "The options are --onnx-mean and --onnx-std.",
    "untrusted": "The option is --certificate FILE.",
    "no_certificate": "The options are --web-certificate FILE and --web-key FILE.",
    "address": "See: livefaces watch --help",
    "cropped": "The option is --cropped.",
}


def say(message: object) -> None:
    print(printable(str(message)), file=sys.stderr, flush=True)


def complain(error: object) -> None:
    hint = HINTS.get(getattr(error, "reason", ""))
    say(f"error: {str(error).removesuffix('.')}. {hint}" if hint else f"error: {error}")


class Failures:
    """Is called with each error that stops no other work. `status` is then the command's exit status."""

    status = 0

    def __call__(self, error: object) -> None:
        complain(error)
        self.status = 1


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float | None], None]]:
    """Takes a stage's name, and how much of how much is done. On a terminal, it shows that with the time left."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    console = Console(stderr=True, soft_wrap=True)  # a record that is printed above the bar stays one line
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=None)

        def advance(stage: str, done: float, total: float | None) -> None:
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage, completed=int(done), total=total)
            bar.update(task, completed=done, total=total)

        yield advance


@contextmanager
def progress_over[Item](stage: str, items: Sequence[Item]) -> Iterator[Iterator[tuple[Item, Callable[[float], None]]]]:
    """Gives each item with a function that takes the share of it that is done."""
    with progress_bar() as advance:

        def within(done: int, share: float) -> None:
            advance(stage, done + share, len(items))

        within(0, 0)
        yield ((item, partial(within, done)) for done, item in enumerate(items))

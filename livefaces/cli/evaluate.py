"""`livefaces evaluate`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from livefaces.cli.options import Format, FormatOption
from livefaces.cli.recognition import Recognition, recognising, recognizer_settings
from livefaces.cli.terminal import Failures, progress_over, say
from livefaces.errors import LivefacesError, UsageError
from livefaces.outputs.kinds import PLOT
from livefaces.outputs.records import write_records

DEFAULT_METHODS = ("wpca", "imm")
METHOD_HELP = (
    "pca or wpca, which name each test photo; or imm, imm-printed, mean, projection, projection-printed, msm or "
    "lle-kmeans, which name each person's test set. May be repeated. Default: wpca and imm."
)
LIGHT_HELP = "none, standardise, equalise or tan-triggs. Default: none for pca and wpca, else tan-triggs."


@recognising()
def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="DIR/PERSON/*, or DIR/enrol and DIR/probe.")],
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=METHOD_HELP)] = None,
    cropped: Annotated[bool, typer.Option("--cropped", help="Take the images as they are: find no faces.")] = False,
    first: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Train on each person's first N photos, in numeric order.")
    ] = None,
    train: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Train on N random photos a person. Default: 70%.")
    ] = None,
    splits: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Random splits, without --first.")] = 10,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Chooses the random splits.")] = 0,
    light: Annotated[str | None, typer.Option(metavar="NAME", help=LIGHT_HELP)] = None,
    components: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: 20 for pca and wpca, 10 for msm.")
    ] = None,
    neighbours: Annotated[int, typer.Option(min=1, metavar="K", help="Neighbours in the graph of a set.")] = 10,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="With DIR/enrol and DIR/probe: draw the trade-off.")
    ] = None,
    format: FormatOption = Format.TABLE,
    *,
    recognition: Recognition,
) -> None:
    """Measure accuracy on labelled faces. Your gallery is neither read nor changed.

    \b
    Examples:
      livefaces evaluate orl --cropped --first 7 --method wpca
      livefaces evaluate family --plot trade-off.png
    """
    from livefaces.evaluation import Protocol, Score, Settings, evaluate_closed_set
    from livefaces.evaluation.open_set import is_open_set

    failures = Failures()

    def on_skip(reason: str | LivefacesError) -> None:
        (failures if isinstance(reason, LivefacesError) else say)(reason)

    product = recognizer_settings(**recognition | {"gallery": None})
    if is_open_set(folder):
        if method or cropped or first or train or light or components:
            raise UsageError(f"{folder} holds enrol and probe, which test the whole product. Name no method.")
        PLOT.refuse_another(plot)
        _evaluate_product(folder, product, plot, format, on_skip)
        raise typer.Exit(failures.status)
    if product or plot:
        raise UsageError(f"--plot, --descriptor and --strictness need {folder}/enrol and {folder}/probe.")
    scores = evaluate_closed_set(
        folder,
        method or DEFAULT_METHODS,
        Protocol(first, train, splits, seed),
        Settings(light, components, neighbours),
        cropped=cropped,
        on_skip=on_skip,
        track=_with_progress,
    )
    write_records([field.name for field in fields(Score)], format, map(asdict, scores))
    raise typer.Exit(failures.status)


def _evaluate_product(
    folder: Path, settings: dict[str, Any], plot: Path | None, format: Format, on_skip: Callable[[LivefacesError], None]
) -> None:
    from livefaces.evaluation import trade_off
    from livefaces.evaluation.open_set import most_confused, run_trials, score_trials

    trials = run_trials(folder, on_skip=on_skip, track=_with_progress, **settings)
    descriptor = settings.get("descriptor", "learned")
    score = asdict(score_trials(trials, str(getattr(descriptor, "path", descriptor))))
    write_records(list(score), format, [score])
    for line in ("", *trade_off.as_text(trials), "", "Most confused (the highest probability of the mistake):"):
        say(line)
    for person, other, probability in most_confused(trials):
        say(f"  {person} as {other}: {probability:.1%}")
    if plot:
        trade_off.save_plot(trials, plot)


def _with_progress(paths: Sequence[Path]) -> Iterator[Path]:
    with progress_over("Reading faces", paths) as steps:
        for path, advance in steps:
            yield path
            advance(1)

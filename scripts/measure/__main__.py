"""python -m scripts.measure PART, in a clone with the `test` extra. Each part prints its own figures."""

import typer
from threadpoolctl import threadpool_limits

from scripts.measure import (
    against_mediapipe,
    archive,
    crowd,
    hiding,
    live,
    many_faces,
    photos,
    race,
    scaling,
    size,
    soak,
    web,
)
from scripts.measure.accuracy import calibration, tables, teacher
from scripts.measure.papers import reproduce

PARTS = (
    *(race.race, photos.photos, scaling.scenes, scaling.galleries, scaling.lengths),
    *(many_faces.find, many_faces.grouping, archive.archive, live.load, soak.soak, web.web, size.size),
    *(tables.accuracy, calibration.calibration, teacher.teacher, crowd.crowd, hiding.hide, hiding.blur),
    *(against_mediapipe.mediapipe, reproduce.papers),
)

app = typer.Typer(help=__doc__, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for part in PARTS:
    app.command()(part)

if __name__ == "__main__":
    with threadpool_limits(1, "blas"):  # as the command has it
        app()

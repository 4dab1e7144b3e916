"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


GalleryOption = Annotated[
    Path | None,
    typer.Option("--gallery", metavar="FILE", help="The gallery; else LIVEFACES_GALLERY, else your data folder."),
]
FormatOption = Annotated[Format, typer.Option("--format", help="How results are printed.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Accept a face that seems to be somebody else's.")]
RotateOption = Annotated[
    int, typer.Option("--rotate", metavar="90|180|270", help="Turn the picture clockwise by these degrees first.")
]
CertificateOption = Annotated[
    Path | None, typer.Option("--certificate", metavar="FILE", help="Trust only this certificate, a stream's own.")
]

"""livefaces watch"""

from pathlib import Path
from typing import Annotated

import typer

from livefaces.cli.options import CertificateOption, Format, RotateOption
from livefaces.cli.recognition import OPTIONS, Recognition, open_recognizer, recognising, recognizer_settings
from livefaces.cli.serve import WebCertificateOption, WebKeyOption, WebOption
from livefaces.errors import UsageError

Texts = list[str] | None


@recognising()
def watch(
    addresses: Annotated[Texts, typer.Argument(metavar="[SOURCE]...", help="The same as --source.")] = None,
    camera: Annotated[Texts, typer.Option(metavar="N", help="A camera's number or device path; default 0.")] = None,
    source: Annotated[Texts, typer.Option(metavar="URL|FILE", help="A stream, or a video at its own speed.")] = None,
    label: Annotated[Texts, typer.Option(metavar="TEXT", help="A name for each --camera, then each --source.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The picture size to ask of cameras.")] = None,
    rate: Annotated[float | None, typer.Option(metavar="N", help="Frames a second, of cameras and snapshots.")] = None,
    rotate: RotateOption = 0,
    certificate: CertificateOption = None,
    zone: Annotated[
        Texts, typer.Option(metavar="X,Y,W,H", help="Watch only here. In shares: the right half is 0.5,0,0.5,1.")
    ] = None,
    min_face: Annotated[float, typer.Option(metavar="PIXELS", help="Pass over faces that are narrower.")] = 0,
    patient: Annotated[bool, typer.Option("--patient", help="Wait for a stream that is down at the start.")] = False,
    webhook: Annotated[Texts, typer.Option(metavar="URL", help="POST each visit there, as JSON.")] = None,
    mqtt: Annotated[str | None, typer.Option(metavar="URL", help="Publish visits to this MQTT broker.")] = None,
    alert: Annotated[Texts, typer.Option(metavar="EVENT", help="Tell hooks only this, such as stranger.")] = None,
    alert_person: Annotated[Texts, typer.Option(metavar="NAME", help="Tell hooks only when they arrive.")] = None,
    quiet_time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="After an alert, send none like it for this long.")
    ] = None,
    snapshot: Annotated[bool, typer.Option("--snapshot", help="Send hooks a picture of each arrival.")] = False,
    sentence: Annotated[bool, typer.Option("--sentence", help="Send hooks a plain sentence, as for ntfy.")] = False,
    visit_gap: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="A visit ends after this long out of view; default 30.")
    ] = None,
    keep_sightings: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Log enrolled people's visits, for `people seen`.")
    ] = None,
    keep_faces: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Store strangers' faces, for `livefaces visitors`.")
    ] = None,
    web: WebOption = None,
    web_certificate: WebCertificateOption = None,
    web_key: WebKeyOption = None,
    settings: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file. Options override it.")] = None,
    format: Annotated[
        Format | None, typer.Option(help="By default the dashboard on a terminal, and jsonl elsewhere.")
    ] = None,
    *,
    recognition: Recognition,
) -> None:
    """Recognise faces live, from cameras and streams.

    --camera, --source, --label, --zone, --webhook, --alert and --alert-person may be given several times.

    \b
    Examples:
      livefaces watch --camera 0
      livefaces watch --source rtsp://camera.local/main --label Door --format jsonl
      livefaces watch --zone 0.5,0,0.5,1 --webhook http://hub.local/door --alert stranger --quiet-time 60
      livefaces watch --settings door.toml
    """
    from livefaces.cli.watch_settings import labelled_sources, read_settings, with_wishes

    chosen = read_settings(settings) if settings else {}
    typed = [*(camera or ()), *(source or ()), *(addresses or ())]
    if typed or not chosen.get("source"):
        shared = size, rate, rotate, certificate, zone or (), min_face
        chosen["source"] = labelled_sources(typed or ["0"], label or (), *shared)
    elif label or size or rate or rotate or certificate or zone or min_face:
        keys = "label, size, rate, rotate, certificate, zone and min_face"
        raise UsageError(f"set a source's {keys} in {settings}, under [[source]]")
    options = {
        "webhook": webhook or None,
        "mqtt": mqtt,
        "visit_gap": visit_gap,
        "keep_sightings": keep_sightings,
        "keep_faces": keep_faces,
        "web": web,
        "web_certificate": web_certificate,
        "web_key": web_key,
    }
    chosen |= recognition | {key: value for key, value in options.items() if value is not None}
    wishes = {"events": alert, "people": alert_person, "snapshot": snapshot, "sentence": sentence}
    wishes = {key: value for key, value in wishes.items() if value}
    chosen |= with_wishes(chosen, wishes if quiet_time is None else wishes | {"quiet_time": quiet_time})
    recognition = {key: chosen.pop(key) for key in OPTIONS if key in chosen}
    sources, webhooks = chosen.pop("source"), chosen.pop("webhook", ())
    # A service may start before its camera does, as after a power cut.
    patient = patient or bool(settings or webhooks or mqtt)

    from livefaces.cli.watch_loop import run_watch
    from livefaces.live import Watch

    with open_recognizer(arguments := recognizer_settings(**recognition)) as recognizer:
        run_watch(Watch(recognizer, *sources, patient=patient), format, arguments, webhooks=webhooks, **chosen)

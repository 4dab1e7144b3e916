import csv
import json
import re
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import cv2
import pytest

from livefaces.cli.watch_settings import read_settings
from livefaces.demo.film import write_film
from livefaces.identity.visitors import Visitors
from tests.camera import StandInCamera
from tests.forms import encoded
from tests.live.command import records, run
from tests.live.hooks.receivers import receiver
from tests.scenes import ORL
from tests.servers import free_port
from tests.terminal import Terminal

FIELDS = ["event", "at", "time", "source", "track", "status", "name", "label", "confidence"]
FIELDS += ["motionless", "reason", "number", "ignored"]


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """An enrolled person and a stranger come twice."""
    path, both = tmp_path_factory.mktemp("film") / "door.mp4", [ORL["s5"][5:], ORL["s11"][5:]]
    write_film(path, [(1.2, both), (0.2, []), (1.2, both[::-1])], (480, 360))
    return path


def test_a_visit_is_announced_logged_and_kept_once(knows_three, film, capfd):
    gallery = knows_three.gallery
    with receiver() as server:
        options = "--label", "Door", "--webhook", f"http://{server.host}", "--keep-sightings", 2, "--keep-faces", 1
        status, out, _ = run(capfd, "watch", "--source", film, "--gallery", gallery.path, *options)
    events = records(out)
    assert status == 0 and all(list(event) == FIELDS and datetime.fromisoformat(event["at"]).tzinfo for event in events)
    assert [event["name"] for event in events if event["event"] == "identified"] == ["s5", "s5"]
    assert sorted((body["event"], body["label"], body["source"]) for body in server.bodies) == [
        ("identified", "s5", "Door"),
        ("left", "s5", "Door"),
        ("left", "stranger 1", "Door"),
        ("stranger", "stranger 1", "Door"),
    ]
    (sighting,), (visitor,) = gallery.sightings(), Visitors(gallery).all()
    assert (sighting.name, sighting.source, visitor.source) == ("s5", "Door", "Door") and sighting.start < sighting.end


def test_by_default_nothing_is_stored_and_several_sources_run(knows_three, film, capfd):
    before = knows_three.gallery.path.read_bytes()
    status, out, _ = run(capfd, "watch", film, film, "--gallery", knows_three.gallery.path, "--format", "csv")
    named = {row["source"] for row in csv.DictReader(out.splitlines()) if row["name"] == "s5"}
    assert status == 0 and named == {str(film), f"{film} (2)"}
    assert knows_three.gallery.path.read_bytes() == before


def test_a_camera_is_asked_for_its_size_and_rate(monkeypatch, film, capfd):
    camera = StandInCamera(monkeypatch, film, address=2)

    def ctrl_c_at_a_face(hooks, result):
        if result.faces:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("livefaces.live.hooks.Hooks.take", ctrl_c_at_a_face)
    status, out, err = run(capfd, "watch", "--camera", 2, "--size", "1280x720", "--rate", 15, "--format", "table")
    asked = [camera.settings[key] for key in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS)]
    assert (status, asked) == (0, [1280, 720, 15]) and "livefaces enrol" in err
    assert re.search(r"camera 2  entered +track 1.*camera 2  left", out, re.DOTALL)


def test_a_camera_on_its_head_names_people_once_it_is_rotated(three_people, film, program, tmp_path, capfd):
    program("ffmpeg")
    turned = encoded("turned.mp4", "-t 1.2 -vf hflip,vflip")(film, tmp_path)
    status, out, _ = run(capfd, "watch", turned, "--rotate", 180, "--gallery", three_people)
    assert (status, {event["name"] for event in records(out)}) == (0, {"s5", None})


def test_a_closed_pipe_ends_the_watch_in_order(three_people, film):
    with receiver() as server:
        arguments = film, "--gallery", three_people, "--webhook", f"http://{server.host}"
        command = [sys.executable, "-m", "livefaces", "watch", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            assert any(json.loads(line)["name"] for line in process.stdout)
            process.stdout.close()
            errors = process.stderr.read()
    assert process.returncode == 0 and errors == f"Watching {film}. Ctrl-C stops.\n"
    assert [body["event"] for body in server.bodies if body["name"]] == ["identified", "left"]


def test_a_terminal_gets_the_dashboard_with_no_password_on_it(three_people, film):
    dead = f"viewer:hush@127.0.0.1:{free_port()}"
    arguments = film, f"rtsp://{dead}/door", "--gallery", three_people, "--mqtt", f"mqtt://{dead}"
    impatient = "import livefaces.cli, livefaces.live.hooks.hooks as it; it.FLUSH_SECONDS = 0.1; livefaces.cli.main()"
    with Terminal("-c", impatient, "watch", *arguments, size=(160, 48)) as terminal:
        terminal.wait_for("s5")
        terminal.wait_for("rtsp://127.0.0.1")
        terminal.type("q")
        assert terminal.wait() == 0 and terminal.restored
    assert b"the MQTT broker: dropped" in terminal.output and b"hush" not in terminal.output


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("missing.mp4", 1, "missing.mp4"),
        ("--camera 7", 1, "camera 7"),
        ("--camera 99999999999", 2, "number"),
        ("--size big", 2, "WIDTHxHEIGHT"),
        ("--rate nan", 2, "rate"),
        ("a.mp4 --size 640x480", 2, "camera"),
        ("--rotate 45", 2, "90, 180 or 270"),
        ("rtsp://viewer:hush@127.0.0.1:{port} --certificate door.pem", 2, "rtsps://"),
        ("rtsps://viewer:hush@127.0.0.1:{port} --certificate door.pem --patient", 1, "door.pem cannot be read"),
        ("http://viewer:hush@127.0.0.1:{port}/snapshot.jpg --rate 2", 1, "cannot be reached"),
        ("http://viewer:hush@127.0.0.1:port/door", 1, "cannot be reached"),
        ("rtsps://viewer:hush@127.0.0.1:port/door", 1, "cannot be reached"),
        ("a.mp4 b.mp4 --label Door", 2, "1 for 2"),
        ("--keep-faces 0", 2, "days"),
        ("--visit-gap -1", 2, "gap"),
        ("--webhook http://127.0.0.1:1/hush", 1, "holds no gallery"),
        ("--mqtt mqtt://door:hush@127.0.0.1:1/a+b", 2, "topic"),
        ("rtsp://viewer:hush@127.0.0.1:{port}/door", 1, "cannot be reached"),
        ("rstp://viewer:hush@127.0.0.1:{port}/door", 1, "starts with"),
        ("--settings missing.toml", 2, "cannot be read"),
    ],
)
def test_bad_options_get_one_line(arguments, status, said, capfd, monkeypatch):
    StandInCamera(monkeypatch, [])
    found, out, err = run(capfd, "watch", *arguments.format(port=free_port()).split())
    assert (found, out, err.count("\n")) == (status, "", 1) and said in err and "hush" not in err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('webook = "hush"', 'unknown key "webook". Did you mean "webhook"?'),
        ('[[source]]\naddress = 0\nlable = "x"', '"lable" in [[source]] 1. Did you mean "label"?'),
        ('[[source]]\naddress = 0\nmqtt = "hush"', "Move it above"),
        ("[[source]]\naddress = 0\nrotate = 45", "90, 180 or 270"),
        ('[[source]]\naddress = "http://a:hush@127.0.0.1"\ncertificate = "door.pem"', "only an https://"),
        ('[[source]]\nlabel = "x"', 'needs an "address"'),
        ('[source]\naddress = "hush"', "[[source]]"),
        ('source = ["hush"]', "[[source]]"),
        ("webhook = [1]", "list"),
        ("keep_faces = true", "a number"),
        ("keep_faces = " + "9" * 400, "too large"),
        ("\nmqtt = mqtt://door:hush@127.0.0.1", "line 2"),
        ("a = " + "[" * 5000, "not TOML"),
        ("#" * 1_000_001, "too large"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_settings_are_named(text, said, tmp_path, capfd):
    (path := tmp_path / "door.toml").write_text(text)
    status, _, err = run(capfd, "watch", "--settings", path)
    assert (status, err.count("\n")) == (2, 1) and str(path) in err and said in err and "hush" not in err


def test_the_manuals_settings_are_read(tmp_path, capfd):
    manual = (Path(__file__).parents[2] / "docs/live.md").read_text(encoding="utf-8")
    (path := tmp_path / "door.toml").write_text(re.search("```toml(.*?)```", manual, re.DOTALL)[1])
    path.chmod(0o644)
    settings = read_settings(path)
    assert [(source.kind, source.name) for source in settings["source"]] == [("stream", "Door"), ("camera", "Hall")]
    assert (settings["source"][0].certificate, settings["source"][1].rotate) == (str(tmp_path / "door.pem"), 180)
    assert settings["gallery"] == str(tmp_path / "gallery.db") and "chmod 600" in capfd.readouterr().err

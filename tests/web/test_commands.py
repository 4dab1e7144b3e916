"""`serve`, `watch --web` and `demo --web`, as they are run."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.live.command import run
from tests.servers import free_port, wait_until
from tests.terminal import Terminal
from tests.web.serving import TOKEN, client_of, watching


@contextmanager
def started(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "livefaces", *map(str, arguments)], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_serve_shows_a_link_with_a_random_token_and_logs_nothing_else(monkeypatch, three_people):
    monkeypatch.delenv("LIVEFACES_TOKEN")
    with started("serve", "--port", 0, "--gallery", three_people, "--format", "jsonl") as serve:
        url, token = re.search(r"(http://127.0.0.1:\d+)/sign-in#(\S+)", serve.stderr.readline()).groups()
        with client_of(url, token) as client:
            assert len(client.get("/api/people").json()) == 3
            assert client.get("/api/enrolments?name=Nobody").status_code == 404
        serve.terminate()
        assert (*serve.communicate(timeout=30), serve.returncode) == (json.dumps({"url": url}) + "\n", "", 0)


def test_a_watch_streams_what_it_prints_and_gives_away_no_secret(knows_three, film):
    down = f"rtsp://viewer:s3cret@127.0.0.1:{free_port()}/door"
    with watching(film, down, "--gallery", knows_three.gallery.path) as watch, client_of(watch.url) as client:
        watch.expect("source_lost")
        wait_until(lambda: {"identified", "stranger"} <= {event["event"] for event in watch.events})
        answers = [client.get(f"/api/{path}") for path in ("sources/0", "sources/1", "status")]
        assert sorted(face["label"] for face in answers[0].json()["frame"]["faces"]) == ["s5", "stranger 1"]
        assert (answers[1].json()["state"], answers[1].json()["frame"]) == ("lost", None)
        with client.stream("GET", "/api/events", headers={"Last-Event-ID": "1"}) as stream:
            assert watch.stop() == 0
            sent = [json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: ")]
    assert sent == watch.events[1:] and sent[-1]["event"] == "left"
    everything = "".join([*watch.errors, json.dumps(sent), *(answer.text for answer in answers)])
    assert "s3cret" not in everything and TOKEN not in everything
    assert knows_three.visitors.all() == [] and knows_three.gallery.sightings() == []


def test_the_demo_keeps_its_link_on_the_dashboard(tmp_path):
    with Terminal("-m", "livefaces", "demo", "--web", TMPDIR=str(tmp_path), LIVEFACES_TOKEN=TOKEN) as terminal:
        terminal.wait_for("identified  ORL s5")
        with client_of(re.search(rf"(http://\S+)/sign-in#{TOKEN}", terminal.text)[1]) as client:
            wait_until(lambda: "ORL s5" in [row["name"] for row in client.get("/api/days").json()])
        terminal.type("q")
        assert (terminal.wait(), list(tmp_path.iterdir())) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("serve --host 192.0.2.1", "--web-certificate"),
        ("serve --port 70000", "0 to 65535"),
        ("serve --out nowhere", "holds no results"),
        ("serve --web-certificate no.pem --web-key no.key", "No such file"),
        ("watch door.mp4 --web 192.0.2.1:8765", "--web-certificate"),
        ("watch door.mp4 --web page", "HOST:PORT"),
        ("watch door.mp4 --web-key no.key", "go with --web"),
    ],
)
def test_mistakes_are_told_before_anything_listens(capsys, monkeypatch, arguments, said):
    monkeypatch.delattr("livefaces.web.listener.Listener.bind")
    status, _, errors = run(capsys, *arguments.split())
    assert (status, said in errors) == (2, True), errors


def test_without_the_extra_it_says_how_to_install_it(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_multipart", None)
    status, _, errors = run(capsys, "serve", "--port", 0)
    assert (status, 'install "fastapi' in errors) == (1, True), errors


def test_other_commands_do_not_import_the_extra():
    code = "import sys, livefaces.cli.app, livefaces.cli.watch_loop; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"fastapi", "starlette", "uvicorn", "pydantic"} & set(loaded)

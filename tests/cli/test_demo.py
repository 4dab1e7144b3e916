import json
import signal
import subprocess
import sys

from tests.terminal import Terminal


def test_the_demo_names_a_face_on_the_dashboard_and_leaves_nothing_behind(tmp_path):
    with Terminal("-m", "livefaces", "demo", "--gallery", tmp_path / "mine.db", TMPDIR=str(tmp_path)) as terminal:
        terminal.wait_for("identified  ORL s5")
        terminal.wait_for("Olivetti")
        assert list(tmp_path.iterdir())
        terminal.type("q")
        assert (terminal.wait(), terminal.restored, list(tmp_path.iterdir())) == (0, True, [])


def test_the_demo_prints_events_when_asked():
    command = [sys.executable, "-m", "livefaces", "demo", "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as demo:
        named = next(event for event in map(json.loads, demo.stdout) if event["name"])
        demo.send_signal(signal.SIGTERM)
        assert (named["event"], named["name"], demo.wait()) == ("identified", "ORL s5", 0)

import csv
import io
import json
import shutil
import stat
import subprocess
import sys

import pytest

from livefaces import Gallery
from livefaces.demo.film import write_film
from tests.live.command import run
from tests.scenes import ORL


@pytest.fixture
def livefaces(capfd):
    return lambda *arguments: subprocess.CompletedProcess(arguments, *run(capfd, *arguments))


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def clip(tmp_path):
    write_film(tmp_path / "clip.mp4", [(1.2, [ORL["s5"][:3]])])
    return tmp_path / "clip.mp4"


def test_enrol_then_identify_with_a_name_that_must_stay_text(livefaces, clip, tmp_path):
    name = '=[red]"Zoë" ../李'
    enrolled = livefaces("enroll", name, clip)
    assert (enrolled.returncode, enrolled.stderr, name in enrolled.stdout) == (0, "", True)
    assert stat.S_IMODE(Gallery().path.stat().st_mode) == 0o600

    typed = f"{ORL['s5'][8].parent}/./9.pgm"
    done = livefaces("identify", typed, ORL["s16"][0], tmp_path / "gone.jpg", "--format", "jsonl")
    assert [(each["source"], each["status"], each["name"]) for each in records(done)] == [
        (typed, "known", name),
        (str(ORL["s16"][0]), "stranger", None),
    ]
    assert (done.returncode, done.stderr.count("\n"), "gone.jpg" in done.stderr) == (1, 1, True)
    (row,) = csv.DictReader(io.StringIO(livefaces("identify", clip, "--format", "csv").stdout))
    assert row["name"] == "'" + name


def test_a_folder_goes_on_past_a_person_who_cannot_be_enrolled(livefaces, tmp_path):
    for person in ("s5", "s6"):
        shutil.copytree(ORL[person][0].parent, tmp_path / "people" / person)
    (tmp_path / "people/a wall").mkdir()
    write_film(tmp_path / "people/a wall/clip.mp4", [(0.3, [])])
    done = livefaces("enrol", "--folder", tmp_path / "people", "--format", "jsonl")
    assert (done.returncode, [each["name"] for each in records(done)]) == (1, ["s5", "s6"])
    assert done.stderr.count("\n") == 1
    assert "a wall/clip.mp4: no face" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["enrol", "Ada"], 2, "NAME PATH"),
        (["enrol", "Ada", "--folder", "."], 2, "NAME PATH"),
        (["enrol", "a\x1b[2Jb", ORL["s5"][0]], 2, "control"),
        (["enrol", *ORL["s5"][:2]], 2, "name comes first"),
        (["enrol", "Ada", "gone.mp4"], 1, "gone.mp4"),
        (["enrol", "Ada", "--camera", "63"], 1, "camera 63"),
        (["identify", "x.jpg", "--onnx-std", "1"], 2, "FILE.onnx"),
    ],
)
def test_a_refusal_is_one_line_and_makes_no_gallery(livefaces, arguments, status, cause):
    done = livefaces(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert cause in done.stderr
    assert not Gallery().path.exists()


def test_an_empty_gallery_says_how_to_enrol(livefaces):
    done = livefaces("identify", ORL["s5"][0], "--format", "jsonl")
    assert (done.returncode, records(done)[0]["status"]) == (0, "stranger")
    assert "livefaces enrol" in done.stderr


def test_two_enrolments_at_once_make_one_gallery():
    commands = [[sys.executable, "-m", "livefaces", "enrol", person, ORL[person][0]] for person in ("s5", "s6")]
    assert [process.wait(60) for process in [subprocess.Popen(command) for command in commands]] == [0, 0]
    with Gallery() as gallery:
        assert [person.name for person in gallery.people()] == ["s5", "s6"]


def test_local_input_opens_no_internet_socket(clip, program, tmp_path):
    log = tmp_path / "calls.log"
    tracing = [program("strace"), "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", log]
    subprocess.run([*tracing, sys.executable, "-c", "import socket; socket.socket()"], check=True)
    assert "AF_INET" in log.read_text(), "the trace must be able to see a socket"
    for arguments in (["enrol", "Ada"], ["process"], ["identify"], ["watch", "--source"]):
        command = [*tracing, sys.executable, "-m", "livefaces", *arguments, clip]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120)
        assert (done.returncode, "Ada" in done.stdout) == (0, True)
        assert "AF_INET" not in log.read_text()


def test_evaluate_tries_the_whole_product_with_strangers(livefaces, tmp_path):
    for role, person, photos in [("enrol", "s5", [0, 1]), ("enrol", "s6", [0]), ("probe", "s5", [7, 8])]:
        (tmp_path / role / person).mkdir(parents=True)
        for number in photos:
            shutil.copy(ORL[person][number], tmp_path / role / person)
    shutil.copytree(ORL["s16"][0].parent, tmp_path / "probe/stranger 1/all")
    shutil.copytree(ORL["s5"][0].parent, tmp_path / "probe/s6/mislabelled")
    done = livefaces("evaluate", tmp_path, "--plot", tmp_path / "plot.png", "--format", "jsonl")
    counts = {"right": 2, "wrong": 1, "unknown": 0, "strangers": 1, "strangers_named": 0}
    assert records(done) == [{"method": "learned", "accuracy": pytest.approx(2 / 3), **counts}]
    assert "s6 as s5: 100.0%" in done.stderr
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert not Gallery().path.exists()

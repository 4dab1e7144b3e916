import builtins
import sys

import numpy as np
import pytest

from livefaces import LivefacesError
from livefaces.litert import LiteModel
from tests.camera import StandInCamera
from tests.live.command import records, run


@pytest.fixture
def doctor(capfd, monkeypatch):
    StandInCamera(monkeypatch, [np.zeros((48, 64, 3), np.uint8)], address=1)

    def doctor(*arguments):
        status, out, err = run(capfd, "doctor", "--format", "jsonl", *arguments)
        assert not err
        return status, [f"{record['check']} {record['status']}: {record['detail']}" for record in records(out)]

    return doctor


def test_a_sound_install(doctor, three_people):
    status, lines = doctor("--gallery", three_people)
    assert status == 0
    assert [line.split(":")[0] for line in lines] == ["install ok", "opencv ok", "models ok", "gallery ok", "camera ok"]
    assert "3 people" in lines[3] and "--camera 1" in lines[4] and "64x48" in lines[4]


def test_every_problem_is_found_in_one_run(doctor, knows_three, tmp_path, monkeypatch):
    (wheel := tmp_path / "site" / "opencv_python-4.0.dist-info").mkdir(parents=True)
    (wheel / "METADATA").write_text("Name: opencv-python\nVersion: 4.0\n")
    monkeypatch.syspath_prepend(wheel.parent)
    monkeypatch.setattr("livefaces.faces.detector.MODELS", tmp_path)
    with knows_three.gallery.path.open("r+b") as file:
        file.seek(20_000)
        file.write(b"\xff" * 60_000)
    status, lines = doctor("--gallery", knows_three.gallery.path)
    assert status == 1
    assert all(part in line for part, line in zip(["uninstall", "missing", "damaged"], lines[1:4], strict=True))


def test_the_runtime_that_litert_needs_on_windows_is_named(monkeypatch):
    def without_dlls(name, *arguments, real=builtins.__import__):
        if name.startswith("ai_edge_litert"):
            raise ImportError("DLL load failed: The specified module could not be found.")
        return real(name, *arguments)

    with monkeypatch.context() as patch, pytest.raises(LivefacesError, match=r"DLL load failed.*Visual C\+\+ runtime"):
        patch.setattr(builtins, "__import__", without_dlls)
        patch.setattr(sys, "platform", "win32")
        LiteModel(b"")


def test_a_missing_gallery_is_only_noted_and_an_open_one_is_not(doctor, knows_three, tmp_path):
    assert doctor()[0] == 0 and not (tmp_path / "default-gallery.db").exists()
    knows_three.gallery.path.chmod(0o644)
    status, lines = doctor("--gallery", knows_three.gallery.path)
    assert status == 1 and "chmod 600" in lines[4]

"""run.py on stand-ins for other systems, and the advice on extras."""

import os
import platform
import subprocess
import sys

import pytest

import run
from livefaces.extras import how_to_install

posix = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts and links")


@pytest.fixture
def system(monkeypatch, tmp_path):
    """Runs run.py's installation, without pip, as if on some system that has only the Pythons in `tmp_path`."""
    monkeypatch.setattr(run, "PYTHON", tmp_path / ".venv" / run.PYTHON.relative_to(run.ENVIRONMENT))
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setenv("PATH", str(tmp_path))

    def without_pip(command, call=subprocess.call, **options):
        return call([*command, "--without-pip"], **options) if "venv" in command else 0

    monkeypatch.setattr(subprocess, "call", without_pip)

    def install(python=sys.executable, name="Linux", release="6.1.0", machine="x86_64"):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "executable", str(python))
            for fact, value in {"system": name, "release": release, "machine": machine}.items():
                patch.setattr(platform, fact, lambda value=value: value)
            run.install("")

    return install


def stand_in(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho Python {version}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("facts", "said"), [(["Darwin", "23.6.0", "arm64"], "macOS 15"), (["Darwin", "24.1.0", "x86_64"], "Apple silicon")]
)
def test_a_system_without_wheels_is_told_before_anything_is_made(system, facts, said):
    with pytest.raises(SystemExit, match=said):
        system(sys.executable, *facts)
    assert not run.ENVIRONMENT.exists()


@posix
@pytest.mark.parametrize("version", ["3.13.9", "3.15.1"])
def test_another_python_is_told_so_or_finds_the_right_one_beside_it(system, tmp_path, version):
    other = stand_in(tmp_path / "python3", version)
    with pytest.raises(SystemExit, match=r"needs Python 3\.14"):
        system(other)
    assert not run.ENVIRONMENT.exists()
    (tmp_path / "python3.14").symlink_to(os.path.realpath(sys.executable))
    system(other)
    assert run.PYTHON.samefile(sys.executable)


@posix
def test_the_interpreter_is_linked_and_linked_again_when_it_is_gone(system, tmp_path):
    system(name="Darwin", release="24.0.0", machine="arm64")
    assert run.PYTHON.is_symlink() and run.PYTHON.samefile(sys.executable)
    run.PYTHON.unlink()
    run.PYTHON.symlink_to(tmp_path / "uninstalled")
    system()
    assert run.PYTHON.samefile(sys.executable)


@posix
def test_only_an_environment_of_another_python_is_emptied(system):
    stand_in(run.PYTHON, "3.11.7")
    (extra := run.ENVIRONMENT / "an extra").touch()
    system()
    assert run.PYTHON.samefile(sys.executable) and not extra.exists()
    extra.touch()
    (run.ENVIRONMENT / "installed").write_text("an earlier pyproject.toml")
    system()
    assert extra.exists()


@pytest.mark.parametrize(
    ("extra", "python", "advice"),
    [
        ("mqtt", "/clone/.venv/bin/python", '/clone/.venv/bin/python -m pip install "paho-mqtt>='),
        ("cluster", r"C:\My Apps\python.exe", r'"C:\My Apps\python.exe" -m pip install "dask[distributed]>='),
    ],
)
def test_the_advice_on_an_extra_names_this_python(monkeypatch, extra, python, advice):
    monkeypatch.setattr(sys, "executable", python)
    assert how_to_install(extra).rstrip('0123456789."') == f"Run: {advice}"


def test_under_pipx_it_names_pipx(monkeypatch, tmp_path):
    (prefix := tmp_path / "livefaces").mkdir()
    (prefix / "pipx_metadata.json").touch()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    words = [word.partition(">")[0] for word in how_to_install("evaluate").split()]
    assert words == ["Run:", "pipx", "runpip", "livefaces", "install", '"matplotlib', '"scikit-learn']

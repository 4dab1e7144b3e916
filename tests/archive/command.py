"""The command, run in this process."""

import json
import sys

import pytest

from livefaces.cli import main


@pytest.fixture
def livefaces(monkeypatch, capsys, tmp_path):
    """Gives the exit status, the output (as records, with `jsonl`) and the messages."""
    monkeypatch.chdir(tmp_path)

    def livefaces(*arguments, jsonl=False):
        monkeypatch.setattr(sys, "argv", ["livefaces", *map(str, arguments), *["--format", "jsonl"] * jsonl])
        with pytest.raises(SystemExit) as exit:
            main()
        out, messages = capsys.readouterr()
        return exit.value.code, [json.loads(line) for line in out.splitlines()] if jsonl else out, messages

    return livefaces

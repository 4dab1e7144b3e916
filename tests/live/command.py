"""The real command, in a process of its own or in this one."""

import json
import subprocess
import sys
import threading

import pytest

from livefaces.cli import main
from tests.servers import wait_until


class Watching:
    """`livefaces watch ARGUMENTS`, with its `events` and the lines of its `errors` as they come."""

    def __init__(self, *arguments, python=("-m", "livefaces")):
        command = [sys.executable, *python, "watch", *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, text=True, **pipes)
        self.events, self.errors, self._passed = [], [], 0
        self._readers = [
            threading.Thread(target=self.events.extend, args=[map(json.loads, self.process.stdout)]),
            threading.Thread(target=self.errors.extend, args=[self.process.stderr]),
        ]
        for reader in self._readers:
            reader.start()

    def expect(self, kind):
        """Waits for the next event of that kind, after the one that it last returned."""
        while True:
            wait_until(lambda: len(self.events) > self._passed or not self._readers[0].is_alive())
            assert len(self.events) > self._passed, self.errors
            self._passed += 1
            if (event := self.events[self._passed - 1])["event"] == kind:
                return event

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        self.process.wait(30)
        for reader in self._readers:
            reader.join()
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.stop()
        self.process.__exit__(*exception)


def run(capture, *arguments):
    """The exit status, the output and the errors. `capture` is the fixture capsys or capfd."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as exit:
        patch.setattr(sys, "argv", ["livefaces", *map(str, arguments)])
        main()
    return exit.value.code, *capture.readouterr()


def records(output):
    return [json.loads(line) for line in output.splitlines()]

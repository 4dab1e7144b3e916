"""CI's two runs leave no test out."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TESTS = """
def test_plain(): pass
def test_needy(program): program("no-such-program")
"""


def test_what_the_bare_run_skips_is_run_again_and_may_not_skip_twice(tmp_path):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_two.py").write_text(TESTS)

    def summary(*arguments, ci):
        environment = os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
        command = [sys.executable, "-m", "pytest", "-q", "--color=no", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.stdout.splitlines()[-1].partition(" in ")[0]

    assert summary(ci="") == "1 passed, 1 skipped"
    assert summary("--last-skipped", ci="true") == "1 failed"

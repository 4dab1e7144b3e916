from tests.terminal import Terminal

SIZES = """
import os, sys
from livefaces.dashboard.screen import Screen

with Screen(sys.stderr) as screen:
    first = screen.canvas().whole
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    second = screen.canvas().whole
print(first.width, first.height, second.width, second.height)
"""


def test_the_size_outlasts_a_redirection_of_the_stream():
    with Terminal("-c", SIZES, size=(97, 31)) as terminal:
        assert terminal.wait() == 0, terminal.text
        assert "97 31 97 31" in terminal.text

import io

import pytest

from livefaces.outputs.tables import print_table


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("kind", [io.StringIO, Screen])
def test_a_pipe_and_a_terminal_get_the_same_columns(kind, monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    rows = [["山田太郎", "1", ("#", "green")], ["[red]A", "100", "##"]]
    print_table(stream := kind(), {"who": {}, "n": {"justify": "right"}, "bar": {}}, rows)
    assert stream.getvalue() == "who         n  bar\n山田太郎    1  #  \n[red]A    100  ## \n"

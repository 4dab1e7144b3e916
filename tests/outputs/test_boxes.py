from dataclasses import replace

import pytest

from livefaces import LivefacesError
from livefaces.outputs.boxes import write_boxes
from tests.outputs.made_up import result


def test_cells_are_no_formulas(tmp_path):
    write_boxes(tmp_path / "boxes.csv", [result("@a.mp4", ("=1+1, Ada", 0, 0), ("stranger 1", 0.1, 0.1))])
    assert (tmp_path / "boxes.csv").read_text().splitlines() == [
        "source,frame,time,track,x,y,w,h,name",
        "'@a.mp4,0,0.0,1,40,60,80,80,\"'=1+1, Ada\"",
        "'@a.mp4,1,0.1,2,40,60,80,80,",
    ]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def full_disk():
        raise OSError(28, "No space left on device")

    (path := tmp_path / "boxes.csv").write_text("old")
    with pytest.raises(LivefacesError, match="No space left"):
        write_boxes(path, [replace(result("a.mp4"), boxes=full_disk)])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")

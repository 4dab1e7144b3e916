import io

import pytest

from livefaces.outputs.summary import print_summary
from livefaces.outputs.videos import clock_time
from tests.outputs.made_up import result


def test_people_are_ranked_with_their_timelines():
    first = result("trips/a.mp4", ("[red]Ada", 0, 10), ("Poster", 0, 50, True), ("unclear", 3, 4), end=53)
    second = result("b\x1b.mp4", ("stranger 1", 0, 30), ("[red]Ada", 52.5, 52.5), end=53)
    print_summary([first, second], stream := io.StringIO())
    assert [line.split() for line in stream.getvalue().splitlines()[1:3]] == [
        [
            "stranger",
            "1",
            "0:30",
            r"b\x1b.mp4",
            "0:00",
            r"b\x1b.mp4",
            "0:30",
            "·" * 26 + "▒" + "█" * 14 + "▒" + "·" * 11,
        ],
        ["[red]Ada", "0:10", "a.mp4", "0:00", r"b\x1b.mp4", "0:52", "█" * 5 + "·" * 47 + "░"],
    ]
    assert stream.getvalue().endswith(
        "5 appearances in 1:46 of 2 videos. Not ranked: 1 unclear face, 1 motionless face.\n"
    )


@pytest.mark.parametrize(("seconds", "shown"), [(0, "0:00"), (59.6, "1:00"), (750, "12:30"), (3723, "1:02:03")])
def test_clock_time(seconds, shown):
    assert clock_time(seconds) == shown

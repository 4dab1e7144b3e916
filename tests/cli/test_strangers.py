import pytest
from PIL import Image

from tests.archive.command import livefaces  # noqa: F401
from tests.archive.films import ADA, BEA, film, photos

# ruff: noqa: F811


def test_from_an_empty_gallery_to_a_name(livefaces, tmp_path):
    film(tmp_path / "clip.mp4", (1, ADA), (2, BEA))
    process = "process", "clip.mp4", "--out", "out", "--keep-faces"
    livefaces(*process)
    _, listed, _ = livefaces("strangers", "list", "out", jsonl=True)
    assert [(each["label"], each["time"]) for each in listed] == [("stranger 2", 1), ("stranger 1", 0)]

    assert livefaces("strangers", "name", "out", "stranger 2", "Bea")[0] == 0
    assert [each["label"] for each in livefaces(*process, jsonl=True)[1]] == ["stranger 1", "Bea"]
    for number, name, status, cause in ("2", "Cy", 2, "has no stranger 2"), ("1", "Bea", 1, "does not look like"):
        refusal = livefaces("strangers", "name", "out", number, name)
        assert (refusal[0], cause in refusal[2]) == (status, True)


@pytest.mark.parametrize("arguments", [("list", "absent"), ("name", ".", "1", "Ada"), ("name", ".", "Ada", "1")])
def test_wrong_usage_makes_no_file(livefaces, tmp_path, arguments):
    status, out, messages = livefaces("strangers", *arguments)
    assert (status, out, len(messages.splitlines()), list(tmp_path.iterdir())) == (2, "", 1, [])


@pytest.mark.parametrize("door", [("strangers", "out"), ("visitors",)], ids=lambda door: door[0])
def test_both_commands_have_the_same_verbs(livefaces, tmp_path, door):
    film(tmp_path / "clip.mp4", (1, ADA), (1, BEA))
    if door[1:]:
        livefaces("process", "clip.mp4", "--out", "out", "--keep-faces")
    else:
        livefaces("watch", "clip.mp4", "--keep-faces", 1)

    def do(verb, *arguments):
        status, records, messages = livefaces(door[0], verb, *door[1:], *arguments, jsonl=True)
        assert status == 0, messages
        return records

    def listed(*options):
        return {int(str(each.get("id") or each["label"])[-1]): each["appearances"] for each in do("list", *options)}

    assert (listed(), do("merge", 2, "stranger 1"), listed()) == ({1: 1, 2: 1}, [{"id": 1, "appearances": 2}], {1: 2})
    first, second = (each["appearance"] for each in sorted(do("show", 1), key=lambda each: each["start"]))
    do("show", 1, "--save", "faces.png")
    assert Image.open(tmp_path / "faces.png").height == 2 * 224
    do("split", 1, second)
    do("ignore", 3)
    assert (listed(), listed("--all")) == ({1: 1}, {1: 1, 3: 1})
    do("ignore", 3, "--undo")
    do("merge", 3, 1)
    do("name", 1, "Ada", "--appearance", first)
    assert [livefaces("identify", photos(each)[4], jsonl=True)[1][0]["name"] for each in (ADA, BEA)] == ["Ada", None]
    assert (listed(), do("forget", "--all"), listed("--all")) == ({1: 1}, [{"id": 1}], {})

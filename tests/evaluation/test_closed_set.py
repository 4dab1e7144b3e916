import json
import shutil
import tarfile

import numpy as np
import pytest
from PIL import Image

from livefaces.cli.evaluate import LIGHT_HELP, METHOD_HELP
from livefaces.errors import UsageError
from livefaces.evaluation import METHODS, Protocol, Settings, evaluate_closed_set, labelled
from livefaces.subspace import LIGHTS
from tests.live.command import run


@pytest.fixture
def people(tmp_path):
    """Three people, each a pattern of their own that also varies in ways of its own."""
    rng = np.random.default_rng(0)
    for name in ("Ada", "Bo", "Cy"):
        (tmp_path / "people" / name).mkdir(parents=True)
        face, changes = rng.uniform(70, 180, (16, 16)), rng.normal(0, 10, (16, 16, 2))
        for number in range(1, 17):
            image = (face + changes @ rng.normal(size=2)).clip(0, 255).astype(np.uint8)
            Image.fromarray(image).save(tmp_path / "people" / name / f"{number}.png")
    return tmp_path / "people"


@pytest.fixture(scope="module")
def unpacked(shared, tmp_path_factory):
    def unpack(name):
        folder = tmp_path_factory.mktemp(name)
        with tarfile.open(shared / f"{name}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        return folder / name

    return unpack


def score(folder, method, cropped=True, on_skip=print, **protocol):
    return next(
        evaluate_closed_set(folder, [method], Protocol(**protocol), Settings(), cropped=cropped, on_skip=on_skip)
    )


@pytest.mark.parametrize("method", METHODS)
def test_each_method_names_its_kind_of_probe(people, method):
    result = score(people, method, first=10)
    assert (result.accuracy, result.tested) == (1, 18 if method in ("pca", "wpca") else 3)
    assert score(people, method, first=1).people == score(people, method, first=15).people == 3


def test_first_means_numeric_order_and_test_images_never_train(people):
    for number in range(10, 17):
        shutil.copy(people / "Bo" / "1.png", people / "Ada" / f"{number}.png")
    assert score(people, "pca", first=9).right == 14


def test_random_splits_are_seeded_and_leave_everybody_on_both_sides():
    names = np.repeat(["Ada", "Bo", "Cy"], [10, 2, 3])
    masks = Protocol().training_masks(names)
    assert [set(masks[:, names == name].sum(axis=1)) for name in ("Ada", "Bo", "Cy")] == [{7}, {1}, {2}]
    assert (masks == Protocol().training_masks(names)).all() and len(np.unique(masks, axis=0)) > 5
    assert (masks != Protocol(seed=1).training_masks(names)).any()


def test_what_is_left_out_is_reported_and_the_rest_is_scored(people, capfd):
    (people / "Ada" / "17.png").write_text("not a picture")
    (people / "Bo" / "clip.mp4").write_text("")
    (people / "Di").mkdir()
    shutil.copy(people / "Bo" / "1.png", people / "Di")
    options = "--cropped", "--format", "jsonl", "--gallery", people / "gallery.db"
    status, output, errors = run(capfd, "evaluate", people, *options)
    records = [json.loads(line) for line in output.splitlines()]
    assert [(each["method"], each["accuracy"], each["people"]) for each in records] == [("wpca", 1, 3), ("imm", 1, 3)]
    assert status == 1 and len(errors.splitlines()) == 3
    assert all(word in errors for word in ("17.png", "videos", "Di: left out"))
    assert not (people / "gallery.db").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "svm"], "no method 'svm'"),
        (["--light", "sun"], "no light setting"),
        (["--first", "16"], "17 photos each"),
        (["--first", "2", "--train", "2"], "only one"),
    ],
)
def test_wrong_usage_gets_one_line(people, capfd, options, message):
    status, output, errors = run(capfd, "evaluate", people, "--cropped", *options)
    assert (status, output, len(errors.splitlines())) == (2, "", 1)
    assert message in errors


def test_a_photo_of_another_size_is_named(people):
    Image.new("L", (20, 16)).save(people / "Bo" / "odd.png")
    with pytest.raises(UsageError, match=r"odd\.png is 20×16"):
        score(people, "pca")


@pytest.mark.parametrize("limit", ["MAX_PIXELS", "MAX_PHOTOS_A_PERSON"])
def test_limits(people, monkeypatch, limit):
    monkeypatch.setattr(labelled, limit, 15)
    with pytest.raises(UsageError, match="limit of 15"):
        score(people, "pca")


def test_the_help_lists_every_choice():
    assert all(name in METHOD_HELP for name in METHODS) and all(name in LIGHT_HELP for name in LIGHTS)


def test_wpca_on_orl(unpacked):
    orl = unpacked("orl")
    assert score(orl, "wpca", first=7).accuracy >= 0.96
    assert score(orl, "wpca", splits=10).accuracy >= 0.98


def test_imm_on_pie(unpacked):
    assert score(unpacked("pie"), "imm", first=50).accuracy >= 0.97


def test_faces_in_whole_photos_are_found_and_aligned(shared, tmp_path):
    for person in sorted((shared / "sets" / "vidtimit" / "enrol").iterdir())[:3]:
        shutil.copytree(person, tmp_path / person.name, copy_function=shutil.copyfile)
    (tmp_path / "Ada").mkdir()
    Image.new("L", (200, 200)).save(tmp_path / "Ada" / "wall.png")
    skipped = []
    result = score(tmp_path, "imm", cropped=False, on_skip=skipped.append, splits=2)
    assert (result.accuracy, result.people) == (1, 3)
    assert len(skipped) == 1 and "wall.png: left out, as no face" in skipped[0]

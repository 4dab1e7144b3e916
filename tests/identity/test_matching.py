from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livefaces import LivefacesError, OnnxModel, Recognizer
from livefaces.identity.calibration import log_odds, probability
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.matcher import Comparison, Matcher
from livefaces.identity.people import People
from livefaces.identity.set_model import SetModel, patches_of
from livefaces.identity.strangers import StrangerBook
from livefaces.tracking.sliding_set import SET_SIZE, SlidingSet, varied
from tests.identity.made_up import samples_of, stranger
from tests.scenes import ENROLLED, ORL, STRANGERS

seeded = settings(derandomize=True, deadline=None, max_examples=40)
ratios = st.lists(st.floats(-60, 60), min_size=1, max_size=8).map(np.array)
TEACHER = {"mean": (123.675, 116.28, 103.53), "std": (58.395, 57.12, 57.375)}


@seeded
@given(ratios, st.integers(8, 10_000))
def test_the_probabilities_of_everybody_and_nobody_sum_to_one(log_ratios, people):
    odds, nobody = log_odds(log_ratios, people)
    assert sum(map(probability, odds)) + probability(nobody) == pytest.approx(1)


@seeded
@given(st.floats(-20, 20))
def test_a_larger_gallery_or_a_runner_up_lowers_the_odds(ratio):
    alone = log_odds(np.array([ratio]), 10)[0][0]
    assert log_odds(np.array([ratio]), 1000)[0][0] < alone
    assert log_odds(np.array([ratio, ratio]), 10)[0][0] < min(alone, 0)


@seeded
@given(st.integers(1, 60))
def test_a_set_survives_the_cache(count):
    model, probe = SetModel.of(samples_of(1, count)), SetModel.of(samples_of(1, 9, seed=1))
    assert np.allclose(Comparison([SetModel.unpack(model.pack())])(probe)[1], Comparison([model])(probe)[1], atol=2e-3)


@seeded
@given(st.lists(st.integers(1, 12), min_size=1, max_size=4))
def test_unlike_looks_are_never_in_one_patch_however_few_their_samples(counts):
    looks = np.repeat(range(len(counts)), counts)
    patches = patches_of([sample for look, count in enumerate(counts) for sample in samples_of(look, count)])
    assert sorted(np.concatenate(patches)) == list(range(len(looks)))
    assert all(len(set(looks[patch])) == 1 for patch in patches)


@seeded
@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), max_size=80), st.sets(st.integers(0, 30), max_size=3))
def test_the_shortlist_finds_each_look_of_whoever_is_there(changes, barred):
    matcher, present = Matcher(LEARNED.calibration), set()
    for person, comes in changes:
        matcher.put(person, two_looks(person)) if comes else matcher.remove(person)
        present = present | {person} if comes else present - {person}
    for person in range(0, 31, 3):
        match = matcher.match(SetModel.of(samples_of(person + 100, 1, seed=1)), barred, shortlist=3)
        assert {each.person for each in match.candidates} <= present - barred
        named = [each.person for each in match.candidates if each.probability > 0.95]
        assert named == ([person] if person in present - barred else [])


@cache
def two_looks(person):
    return SetModel.of(samples_of(person, 20) + samples_of(person + 100, 1)).pack()


def test_a_set_is_bounded_slides_and_counts_a_repeated_frame_once():
    samples, sliding = samples_of(1, 600), SlidingSet()
    for _ in range(3):
        sliding.add(samples[0])
    assert (sliding.offered, sliding.taken, len(sliding.samples), len(varied([samples[0]] * 5))) == (3, 1, 1, 1)
    for sample in samples:
        sliding.add(sample)
    assert len(sliding.samples) == SET_SIZE
    assert min(map(samples.index, sliding.samples)) > 400


def test_a_set_keeps_a_rare_view_though_it_is_less_clear():
    profile = replace(samples_of(2, 1)[0], clarity=0.7)
    assert profile in varied([*samples_of(1, 100), profile])


def test_the_book_knows_strangers_again_and_forgets_passers_by_first():
    book = StrangerBook(remembered=4)
    seen = [(1, 60), (2, 1), (1, 1), (3, 1), (4, 1), (5, 1), (6, 1), (1, 1), (2, 1)]
    assert [book.number(stranger(who, 0, seconds), set()) for who, seconds in seen] == [1, 2, 1, 3, 4, 5, 6, 1, 7]
    assert book.number(stranger(1, 0, 1), barred={1}) == 8


def test_the_cache_is_loaded_without_computing_it_again(three_people, monkeypatch):
    monkeypatch.setattr(People, "_entry", None)
    with Recognizer(three_people) as recognizer:
        assert recognizer.identify(ORL["s6"][7]).name == "s6"


def test_pixels_rebuild_the_cache_from_the_crops(knows_three):
    with Recognizer(knows_three.gallery.path, descriptor="pixels") as pixels:
        assert [pixels.identify(ORL[person][0].parent).name for person in ENROLLED] == list(ENROLLED)
        assert [pixels.identify(ORL[person][0].parent).name for person in STRANGERS] == [None] * len(STRANGERS)


def test_a_users_own_model_names_the_right_people(knows_three, shared):
    model = OnnxModel(shared / "models/mobilefacenet.onnx", **TEACHER)
    with Recognizer(knows_three.gallery.path, descriptor=model) as own:
        names = [own.identify(ORL[person][8]).name for person in ORL]
    assert names == [person if person in ENROLLED else None for person in ORL]


def test_a_model_with_the_wrong_scaling_is_refused(shared):
    with pytest.raises(LivefacesError, match=r"cannot tell.*mean and std"):
        Recognizer(descriptor=OnnxModel(shared / "models/mobilefacenet.onnx", mean=(0,), std=(1,)))


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"", "not an ONNX"), (b"text", "not an ONNX")])
def test_a_file_that_is_no_model_is_named(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "own.onnx").write_bytes(content)
    with pytest.raises(LivefacesError, match=f"own.onnx: .*{cause}"):
        Recognizer(descriptor=str(tmp_path / "own.onnx"))


@pytest.mark.parametrize("seed", range(5))
def test_many_probes_at_once_score_as_each_does_alone(seed):
    rng = np.random.default_rng(seed)
    enrolled, *probes = (
        SetModel.of([each for look in range(rng.integers(1, 4)) for each in samples_of(look, rng.integers(1, 9), n)])
        for n in range(6)
    )
    alone = [Comparison([enrolled])(probe) for probe in probes]
    for together, each in zip(Comparison(probes).as_probes(enrolled), zip(*alone, strict=True), strict=True):
        assert np.allclose(together, np.concatenate(each), atol=1e-4)

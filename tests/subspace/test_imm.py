import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import orth, subspace_angles
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from livefaces.subspace import Manifold, ManifoldStack, fit_manifold, linear_patches, nonlinearity, principal_angles
from livefaces.subspace import patches as patches_module

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@st.composite
def image_sets(draw):
    """From one frame up, with duplicates, and in clusters too far apart for the graph to join."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    clusters = [
        np.repeat(100 * rng.normal(size=16) + rng.normal(size=(distinct, 16)), copies, axis=0)
        for distinct, copies in draw(
            st.lists(st.tuples(st.integers(1, 14), st.integers(1, 12)), min_size=1, max_size=3)
        )
    ]
    return rng.permutation(np.concatenate(clusters))[:64].astype(draw(st.sampled_from([np.float32, np.float64])))


def manifold_of(samples):
    return fit_manifold(samples, linear_patches(samples))


def arc(count, turn):
    angles = np.linspace(0, turn, count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("ranks", [(1, 1), (3, 5), (6, 2), (9, 9)])
def test_angles_and_the_projection_distance_agree_with_scipy(ranks):
    rng = np.random.default_rng(0)
    bases = [orth(rng.normal(size=(12, rank))).T for rank in ranks]
    angles = subspace_angles(bases[0].T, bases[1].T)[::-1]
    np.testing.assert_allclose(principal_angles(*bases), angles, atol=1e-7)

    known, probe = (Manifold(np.ones((1, 12)), basis[None], np.array([len(basis)]), np.ones(1)) for basis in bases)
    stack, printed = ManifoldStack([known]), np.linalg.norm(np.sin(angles))
    assert stack.projection_distances(probe, normalised=False).item() == pytest.approx(printed)
    assert stack.projection_distances(probe).item() == pytest.approx(printed / np.sqrt(min(ranks)))


@seeded
@given(image_sets(), st.integers(1, 12), st.integers(1, 8))
def test_patches_cover_each_sample_once(samples, neighbours, min_size):
    patches = linear_patches(samples, neighbours=neighbours, min_size=min_size)
    assert sorted(np.concatenate(patches)) == list(range(len(samples)))
    assert min(map(len, patches)) >= min(min_size, len(samples))
    scores = nonlinearity(samples, patches, neighbours=neighbours)
    assert np.isfinite(scores).all() and (scores > 0.999).all()


@seeded
@given(image_sets(), image_sets(), st.booleans())
def test_the_distance_is_finite_and_symmetric(first, second, normalised):
    first, second = manifold_of(first), manifold_of(second)
    there = ManifoldStack([first]).distances(second, normalised=normalised)
    assert np.isfinite(there).all()
    np.testing.assert_allclose(there, ManifoldStack([second]).distances(first, normalised=normalised), atol=5e-3)


@seeded
@given(image_sets())
def test_a_set_is_at_zero_from_itself_but_for_patches_of_rank_zero(samples):
    manifold = manifold_of(samples)
    distances = ManifoldStack([manifold]).distances(manifold)
    assert distances.dtype == samples.dtype
    assert distances.item() == pytest.approx(np.mean(manifold.ranks == 0), abs=5e-3)
    for basis, rank in zip(manifold.bases, manifold.ranks, strict=True):
        np.testing.assert_allclose(basis @ basis.T, np.diag(np.arange(len(basis)) < rank), atol=1e-4)


@seeded
@given(st.lists(image_sets(), min_size=2, max_size=4), st.sampled_from([None, 0.3]))
def test_people_in_a_stack_do_not_affect_each_other(sets, share):
    probe, *people = map(manifold_of, sets)
    alone = [ManifoldStack([person]).distances(probe, gallery_share=share).item() for person in people]
    np.testing.assert_allclose(ManifoldStack(people).distances(probe, gallery_share=share), alone, atol=5e-3)


@pytest.mark.parametrize(
    ("samples", "bound", "sizes"),
    [
        (arc(60, 0.5), 1.1, [60]),
        (arc(60, 5.9), 1.09, [15, 15, 15, 15]),  # 14 steps are 1.086 times their chord, and 15 are 1.099
        (np.concatenate([arc(12, 0.1), arc(20, 0.1) + 50]), 100, [12, 20]),
        (np.ones((30, 2)), 1, [30]),
    ],
)
def test_patches_end_where_the_set_bends_or_breaks(samples, bound, sizes):
    assert [len(patch) for patch in linear_patches(samples, neighbours=2, bound=bound)] == sizes


@seeded
@given(image_sets(), st.integers(1, 5), st.sampled_from([patches_module._floyd_warshall, patches_module._bellman_ford]))
def test_shortest_paths_agree_with_scipy(samples, neighbours, shortest_paths):
    euclidean, linked, _ = patches_module._geometry(samples, neighbours)
    edges = np.where(linked, euclidean, np.inf)
    expected = dijkstra(csgraph_from_dense(edges, null_value=np.inf))
    np.testing.assert_allclose(shortest_paths(edges), expected)


def test_a_large_set_is_cut_like_a_small_one(monkeypatch):
    samples = np.repeat(arc(40, 5), 2, axis=0)
    expected = [patch.tolist() for patch in linear_patches(samples, bound=1.1)]
    monkeypatch.setattr(patches_module, "SMALL_GRAPH", 0)
    assert len(expected) > 1 and [patch.tolist() for patch in linear_patches(samples, bound=1.1)] == expected


@pytest.mark.parametrize(("share", "expected"), [(None, (0 + 0.6 + 0 + 0.6 + 1) / 5), (0, 0.6 / 4), (1, 1.6 / 3)])
def test_pooling_by_hand(share, expected):
    known = fit_manifold(np.eye(3), [[0], [1], [2]])
    probe = fit_manifold(np.array([[1, 0, 0]] * 3 + [[-0.6, 0.8, 0]]), [[0, 1, 2], [3]])
    assert ManifoldStack([known]).distances(probe, projection_weight=0, gallery_share=share) == pytest.approx(expected)


def test_opposed_means_are_far_and_one_photo_is_not_near_to_everybody():
    rng = np.random.default_rng(0)
    face, other = rng.normal(size=(2, 32)) + 2
    known, probe = (manifold_of(face + 0.1 * rng.normal(size=(8, 32))) for _ in range(2))
    stack = ManifoldStack([known, manifold_of(other[None]), manifold_of(-face[None])])
    assert stack.distances(probe).argsort().tolist() == [0, 1, 2]
    assert stack.distances(probe)[2] == 2


@pytest.mark.parametrize(("weights", "mean"), [(None, 2), ([3, 1], 1), ([0, 0], 2)])
def test_weights_move_the_mean(weights, mean):
    manifold = fit_manifold(np.array([[0.0], [4.0]]), [[0, 1]], weights=weights, max_rank=0)
    assert manifold.means.item() == mean and manifold.bases.shape == (1, 0, 1)

import numpy as np
import pytest
from sklearn.decomposition import PCA

from livefaces.errors import UsageError
from livefaces.subspace import LIGHTS, dffs, feather, fit_subspace, learn_weights, stack_bases, virtual_samples


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
@pytest.mark.parametrize("choice", [{"components": 4}, {"energy": 0.8}, {"energy": 0.99}])
def test_uniform_weights_are_plain_pca(shape, choice):
    samples, probes, ones = normal(*shape), normal(5, shape[1], seed=1), np.ones(shape[1])
    ours, plain = fit_subspace(samples, ones, **choice), PCA(*choice.values(), svd_solver="full").fit(samples)
    np.testing.assert_allclose(np.abs(ours.basis @ plain.components_.T), np.eye(plain.n_components_), atol=1e-8)
    errors = np.linalg.norm(probes - plain.inverse_transform(plain.transform(probes)), axis=1)
    np.testing.assert_allclose(dffs(probes, ours.mean[None], ours.basis[None], ones)[:, 0], errors, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_dffs_is_the_weighted_least_squares_error_for_people_of_any_rank(dtype):
    weights, probes = normal(30) ** 2, (200 + normal(4, 30, seed=9)).astype(dtype)
    people = [(200 + normal(count, 30, seed=count)).astype(dtype) for count in (1, 3, 6)]
    fits = [fit_subspace(person, weights) for person in people]
    found = dffs(probes, np.stack([fit.mean for fit in fits]), stack_bases([fit.basis for fit in fits]), weights)
    assert [len(fit.basis) for fit in fits] == [0, 2, 5]
    assert found.dtype == dtype
    for column, person in zip(found.T, people, strict=True):
        span, targets = (((rows - person[0]) * np.sqrt(weights)).T for rows in (person, probes))
        errors = np.linalg.norm(targets - span @ np.linalg.lstsq(span, targets)[0], axis=0)
        np.testing.assert_allclose(column, errors, rtol=1e-3)


def test_the_feather_peaks_at_column_and_row_and_sums_to_the_pixel_count():
    weights = feather((112, 92), (46, 45), 40)
    assert np.unravel_index(weights.argmax(), weights.shape) == (45, 46)
    assert weights.sum() == pytest.approx(112 * 92)
    assert weights[85, 46] / weights[45, 46] == pytest.approx(np.exp(-1))


def test_learned_weights_favour_the_pixel_that_tells_people_apart():
    labels, samples = np.repeat(np.arange(10), 8), normal(80, 4)
    samples[:, 2] += labels
    samples[:, 0] = 7
    weights = learn_weights(samples, labels)
    assert weights[2] > 3.5 and weights[0] == 0 and weights.sum() == pytest.approx(4)


def test_virtual_samples_are_the_image_a_scaled_copy_and_four_shifts():
    image = np.zeros((1, 21, 21), np.uint8)
    image[0, 10, 10] = 100
    samples = virtual_samples(image, np.random.default_rng(0), scale=(2, 2), shift=(3, 3))
    peaks = [np.unravel_index(sample.argmax(), sample.shape) for sample in samples]
    assert peaks == [(10, 10), (10, 10), (7, 10), (13, 10), (10, 7), (10, 13)]
    assert samples.sum(axis=(1, 2)).tolist() == [100, 400, 100, 100, 100, 100]
    assert samples.dtype == np.float32


@pytest.mark.parametrize("name", ["standardise", "equalise", "tan-triggs"])
def test_light_normalisation_ignores_exposure_and_keeps_a_blank_image_blank(name):
    dim = np.random.default_rng(0).integers(1, 100, (32, 24), np.uint8)
    lit = LIGHTS[name](np.stack([dim, dim * 2, np.zeros_like(dim), np.full_like(dim, 200)]))
    np.testing.assert_allclose(lit[0], lit[1], atol=0.05)
    assert lit.dtype == np.float32 and lit[0].std() > 0.2 and lit[2:].std() < 0.02


@pytest.mark.parametrize(
    "call",
    [
        lambda: fit_subspace(np.empty((0, 4)), np.ones(4)),
        lambda: fit_subspace(np.full((2, 4), np.nan), np.ones(4)),
        lambda: fit_subspace(normal(3, 4), np.ones(5)),
        lambda: fit_subspace(normal(3, 4), -np.ones(4)),
        lambda: fit_subspace(normal(3, 4), np.ones(4), energy=95),
        lambda: fit_subspace(normal(3, 4), np.ones(4), components=-1),
        lambda: feather((4, 4), (2, 2), 0),
        lambda: learn_weights(normal(3, 4), [0, 1, 2]),
    ],
)
def test_senseless_arguments_are_refused(call):
    with pytest.raises(UsageError):
        call()

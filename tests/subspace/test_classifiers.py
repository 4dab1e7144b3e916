import numpy as np
import pytest
from sklearn.base import clone

from livefaces.errors import UsageError
from livefaces.subspace import IMMClassifier, WPCAClassifier

NAMES = np.array(["Cy", "Ada", "Bo"])
FACES = 3 * np.random.default_rng(0).normal(size=(3, 1, 8, 8)) + np.random.default_rng(1).normal(size=(3, 20, 8, 8))
TRAIN, LABELS, TEST = FACES[:, :12].reshape(-1, 8, 8), NAMES.repeat(12), FACES[:, 12:]


@pytest.mark.parametrize(
    ("classifier", "train", "probes"),
    [
        (WPCAClassifier(), TRAIN.reshape(36, 64), TEST[:, 0].reshape(3, 64)),
        (WPCAClassifier(np.arange(64), virtual=True), TRAIN, TEST[:, 0]),
        (IMMClassifier(), TRAIN, [TEST[0], TEST[1, :1], TEST[2, :5]]),
    ],
)
def test_clone_fit_predict_and_score(classifier, train, probes):
    fitted = clone(classifier).set_params(energy=0.9).fit(train, LABELS)
    assert fitted.energy == 0.9 and fitted.classes_.tolist() == ["Ada", "Bo", "Cy"]
    assert fitted.predict(probes).tolist() == NAMES.tolist()
    assert fitted.score(probes, ["Cy", "Ada", "Ada"]) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WPCAClassifier().predict(TRAIN), "call fit"),
        (lambda: IMMClassifier().predict([TRAIN]), "call fit"),
        (lambda: IMMClassifier().fit(TRAIN, NAMES), "one label"),
        (lambda: IMMClassifier().set_params(k=3), "no setting k"),
        (lambda: WPCAClassifier().fit(TRAIN, LABELS).predict(TRAIN[:, :4]), "32 numbers"),
        (lambda: WPCAClassifier(virtual=True).fit(TRAIN[:, 0], LABELS), "virtual"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(UsageError, match=message):
        call()

import numpy as np
import pytest

from livefaces.errors import UsageError
from livefaces.media.picture import Picture, check_rotation


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_picture_turns_clockwise(degrees):
    picture = Picture.from_array(np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8))
    check_rotation(degrees)
    assert np.array_equal(picture.rotated(degrees).rgb(), np.rot90(picture.rgb(), -degrees // 90))


@pytest.mark.parametrize("degrees", [45, -90, 360, "90", None])
def test_only_quarter_turns_are_taken(degrees):
    with pytest.raises(UsageError, match="90, 180 or 270"):
        check_rotation(degrees)

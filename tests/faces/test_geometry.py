import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livefaces.errors import MediaError
from livefaces.faces.align import MESH_POINTS, TEMPLATE, crop_view, small_crop
from livefaces.faces.mesh import Landmarks
from livefaces.faces.tiles import FINEST_SIDE, squares
from livefaces.media.picture import Picture, square_view
from livefaces.tracking.association import assign

seeded = settings(derandomize=True, deadline=None, max_examples=60)


@seeded
@given(st.floats(0.2, 8), st.floats(-3, 3), st.complex_numbers(max_magnitude=2000))
def test_the_crop_takes_the_five_points_to_the_template(scale, angle, shift):
    placed = TEMPLATE * scale * np.exp(1j * angle) + shift
    points = np.zeros((468, 3))
    points[MESH_POINTS, 0], points[MESH_POINTS, 1] = placed.real[:, None], placed.imag[:, None]
    x, y = crop_view(Landmarks(points, 10)) @ [TEMPLATE.real, TEMPLATE.imag, np.ones(5)]
    assert np.allclose(x + 1j * y, placed)


def test_the_small_crop_is_the_inner_face():
    crop = np.zeros((112, 92), np.uint8)
    crop[28:108, 6:86] = 200
    assert np.array_equal(small_crop(crop), np.full((32, 32), 200))


@pytest.mark.parametrize("side", [16, 32, 70, 150])
def test_a_patch_lies_where_its_view_says(side):
    ramp = Picture.from_array(np.tile(np.arange(256, dtype=np.uint8), (256, 1)))
    expected = 128 + (np.arange(16) + 0.5 - 8) * side / 16 - 0.5
    assert np.abs(ramp.grey_patch(square_view(128, 128, side, 16), (16, 16))[8] - expected).max() < 2


def test_shrinking_does_not_alias():
    stripes = Picture.from_array(np.tile(np.uint8([0, 255]), (600, 300)))
    assert np.ptp(stripes.grey_patch(square_view(300, 300, 333, 64), (64, 64))) < 3


@pytest.mark.parametrize("image", [np.zeros((9, 9), float), np.zeros((0, 9, 3), np.uint8), np.zeros(9, np.uint8), None])
def test_an_array_that_is_no_image_is_refused(image):
    with pytest.raises(MediaError, match="uint8 array"):
        Picture.from_array(image)


@seeded
@given(st.integers(1, 1920), st.integers(1, 1920), st.floats(0, 1), st.floats(0, 1))
def test_every_point_is_in_a_square_that_shows_small_faces(width, height, across, down):
    fine = [square.grown(1.0001) for square in squares(width, height) if square.w <= FINEST_SIDE + 1e-6]
    assert any(s.x <= across * width <= s.x + s.w and s.y <= down * height <= s.y + s.h for s in fine)


@pytest.mark.parametrize(
    ("costs", "pairs"),
    [
        ([[0.1, 0.2], [0.15, 2.0]], [(0, 1), (1, 0)]),  # the greedy choice would cost 2.1
        ([[np.inf, 0.5], [np.inf, 0.2]], [(1, 1)]),
        ([[np.inf]], []),
    ],
)
def test_assignment_is_global(costs, pairs):
    assert assign(np.array(costs)) == pairs

import numpy as np
import pytest

from livefaces.outputs.lettering import lettering

CJK, DEJAVU = "NotoSansCJK-Regular.ttc", "DejaVuSans.ttf"


@pytest.mark.parametrize(
    ("one", "other", "fonts"),
    [
        ("A", "B", []),
        ("李", "王", [CJK]),
        ("김", "박", [CJK]),
        ("Ж", "Я", [DEJAVU]),
        ("م", "ع", [DEJAVU]),
        ("م 李", "م 王", [CJK, DEJAVU]),
    ],
)
def test_letters_are_drawn_and_not_boxes(one, other, fonts, font):
    for name in fonts:
        font(name)
    assert not np.array_equal(lettering(one, 24), lettering(other, 24))

"""Real faces for tests: the packed ORL photos, placed in pictures."""

import cv2
import numpy as np

from livefaces.assets import reference_photos
from livefaces.media.picture import Frame, Picture

ORL = reference_photos()
ENROLLED = "s5", "s6", "s10"
STRANGERS = "s11", "s12", "s16", "s18"
FACE_WIDTH = 76  # in an ORL photo


def photo(person, number=7):
    return cv2.imread(str(ORL[person][number]), cv2.IMREAD_GRAYSCALE)


def scene(*faces, size_wh=(480, 360), backdrop=70):
    """A grey picture with each face, given as (photo, centre x, centre y, face width), in front of the last."""
    image = np.full(size_wh[::-1], backdrop, np.uint8)
    for portrait, x, y, width in faces:
        scale = width / FACE_WIDTH
        place = np.array([[scale, 0, x - 46 * scale], [0, scale, y - 64 * scale]])
        source = cv2.GaussianBlur(portrait, (0, 0), 0.4 / scale) if scale < 1 else portrait
        cv2.warpAffine(source, place, size_wh, image, borderMode=cv2.BORDER_TRANSPARENT)
    return image


def frames(draw, seconds, rate=25):
    """The frames of `draw(time)`."""
    return [Frame(Picture.from_array(draw(n / rate)), n / rate, n) for n in range(round(seconds * rate))]

"""Align the training photos into chips: the stored crop's geometry, with room around it."""

from pathlib import Path

import cv2
import numpy as np

from livefaces.faces.align import crop_view
from livefaces.faces.boxes import Box
from livefaces.faces.detector import Detection, Detector
from livefaces.faces.mesh import Mesh
from livefaces.media.picture import Picture

CHIP_SIDE = 144
CROP_CORNER = np.array([26, 16])  # where the 112×92 crop begins in a chip, as x and y
CROP_FIELD, TEACHER_FIELD = np.s_[16:128, 26:118], np.s_[16:128, 16:128]
CHIP = np.dtype(
    [
        ("photo", "U64"),
        ("colour", "u1", (CHIP_SIDE, CHIP_SIDE, 3)),
        ("points", "f2", (468, 2)),  # the mesh, in the chip's pixels
        ("yaw", "f4"),
        ("pitch", "f4"),
        ("presence", "f4"),
    ]
)


def aligned_chips(folder: Path) -> np.ndarray:
    detector, mesh = Detector(), Mesh()
    photos = (
        (path.relative_to(folder).as_posix(), cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
        for path in sorted(folder.rglob("*.jpg"))
    )
    return np.stack([chip for photo in photos if (chip := chip_of(*photo, detector, mesh)) is not None])


def central_face(picture: Picture, detector: Detector) -> Detection | None:
    whole = Box(0, 0, picture.width, picture.height)
    faces = detector.detect(picture, Box.around(*whole.centre, *[2 * max(whole[2:])] * 2))
    return max(faces, key=lambda face: face.box.iou(whole.grown(0.6)), default=None)


def chip_of(name: str, image: np.ndarray, detector: Detector, mesh: Mesh) -> np.ndarray | None:
    """The CHIP record of the central face in an RGB photo, if the detector finds one."""
    picture = Picture.from_array(image, rgb=True)
    if not (face := central_face(picture, detector)):
        return None
    landmarks = mesh.fit(picture, face.box, face.roll)
    if landmarks.presence > 0:
        landmarks = mesh.fit(picture, landmarks.box, landmarks.roll)
    view = crop_view(landmarks)
    view[:, 2] += view[:, :2] @ (0.5 - CROP_CORNER) - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    colour = cv2.warpAffine(image, view, (CHIP_SIDE,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    points = cv2.transform(landmarks.points[None, :, :2] - 0.5, cv2.invertAffineTransform(view))[0]
    return np.array((name, colour, points, landmarks.yaw, landmarks.pitch, landmarks.presence), CHIP)

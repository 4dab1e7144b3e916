"""Our detector and mesh beside MediaPipe itself, which runs in an environment of its own."""

import json
import subprocess
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument

from livefaces import Video
from livefaces.faces.boxes import Box
from livefaces.faces.detector import Detector
from livefaces.faces.mesh import Mesh
from scripts.measure.inputs import scratch
from scripts.measure.report import fail_on

FRAMES_A_VIDEO = 12
THEIRS = """
import json, sys, mediapipe, numpy
detector = mediapipe.solutions.face_detection.FaceDetection(model_selection=1)
mesh = mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True, max_num_faces=4)
for file in sys.argv[1:]:
    image = numpy.load(file)
    height, width, _ = image.shape
    boxes = [face.location_data.relative_bounding_box for face in detector.process(image).detections or []]
    meshes = mesh.process(image).multi_face_landmarks or []
    print(json.dumps({
        "boxes": [[box.xmin * width, box.ymin * height, box.width * width, box.height * height] for box in boxes],
        "meshes": [[[point.x * width, point.y * height] for point in face.landmark] for face in meshes],
    }))
"""


def mediapipe(python: Annotated[Path, Argument(help="One that has mediapipe==0.10.21.")], videos: list[Path]) -> None:
    """Compare our boxes and mesh points with those of MediaPipe itself."""
    pictures = []
    for path in videos:
        with Video(path) as video:
            step = int((video.duration or 1) * video.rate / FRAMES_A_VIDEO) + 1
            pictures += [frame.picture for frame in video.frames() if frame.index % step == 0]
    with scratch() as folder:
        files = [folder / f"{number}.npy" for number in range(len(pictures))]
        for file, picture in zip(files, pictures, strict=True):
            np.save(file, picture.rgb())
        answers = subprocess.run([python, "-c", THEIRS, *files], capture_output=True, check=True).stdout.splitlines()

    detector, mesh, overlaps, errors = Detector(), Mesh(), [], []
    for picture, answer in zip(pictures, map(json.loads, answers), strict=True):
        side = max(picture.width, picture.height)
        ours = detector.detect(picture, Box.around(picture.width / 2, picture.height / 2, side, side))
        overlaps += [max((face.box.iou(Box(*box)) for face in ours), default=0) for box in answer["boxes"]]
        fits = [mesh.fit(picture, face.box, face.roll).points[:, :2] for face in ours]
        for points in map(np.array, answer["meshes"]):
            error = min((np.linalg.norm(fit - points, axis=1).mean() for fit in fits), default=np.inf)
            errors.append(error / np.ptp(points[:, 0]))
    print(f"{len(overlaps)} boxes: overlap {np.median(overlaps):.3f} at the median, {min(overlaps):.3f} at worst")
    print(f"{len(errors)} meshes: off by {np.median(errors):.1%} of the face's width, {max(errors):.1%} at worst")
    fail_on({"the boxes disagree": np.median(overlaps) < 0.9, "the meshes disagree": np.median(errors) > 0.02})

"""The usual OpenCV program for this job: YuNet on every picture, and MobileFaceNet on every face.

    python opencv_loop.py MODELS BOXES.csv FILE...

It imports nothing of livefaces, and it stops at the vectors, so it pays nothing for matching them.
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

DETECTOR_WIDTH, LEAST_SCORE = 640, 0.7
# ArcFace's eyes, nose and mouth corners in a 112 px square, in the order of YuNet's points.
LANDMARKS = np.array([(38.3, 51.7), (73.5, 51.5), (56.0, 71.7), (41.5, 92.4), (70.7, 92.2)], np.float32)
IMAGENET_MEAN, IMAGENET_STD = np.array([(123.675, 116.28, 103.53), (58.395, 57.12, 57.375)], np.float32)


def pictures(file: str) -> Iterator[np.ndarray]:
    if cv2.haveImageReader(file):
        yield cv2.imread(file)
        return
    capture = cv2.VideoCapture(file)
    while capture.grab():
        yield capture.retrieve()[1]


def detect(yunet: cv2.FaceDetectorYN, picture: np.ndarray) -> np.ndarray:
    """(n, 14): a box and five points for each face, in the picture's pixels."""
    shrink = max(1, picture.shape[1] / DETECTOR_WIDTH)
    size_wh = round(picture.shape[1] / shrink), round(picture.shape[0] / shrink)
    yunet.setInputSize(size_wh)
    _, faces = yunet.detect(cv2.resize(picture, size_wh))
    return np.empty((0, 14)) if faces is None else faces[:, :14] * shrink


def describe(network: cv2.dnn.Net, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
    transform = cv2.estimateAffinePartial2D(points, LANDMARKS, method=cv2.LMEDS)[0]
    face = cv2.cvtColor(cv2.warpAffine(picture, transform, (112, 112)), cv2.COLOR_BGR2RGB)
    network.setInput(cv2.dnn.blobFromImage((face - IMAGENET_MEAN) / IMAGENET_STD))
    return network.forward()


def main(models: str, boxes: str, *files: str) -> None:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # its warnings would land in the race's table
    yunet = cv2.FaceDetectorYN.create(f"{models}/yunet.onnx", "", (DETECTOR_WIDTH, DETECTOR_WIDTH), LEAST_SCORE)
    network = cv2.dnn.readNet(f"{models}/mobilefacenet.onnx")
    with Path(boxes).open("w", encoding="utf-8", newline="") as output:
        rows = csv.writer(output)
        rows.writerow(["source", "frame", *"xywh"])
        for file in files:
            for frame, picture in enumerate(pictures(file)):
                for face in detect(yunet, picture):
                    describe(network, picture, face[4:].reshape(5, 2))
                    rows.writerow([file, frame, *face[:4]])


if __name__ == "__main__":
    main(*sys.argv[1:])

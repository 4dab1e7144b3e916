"""Searching and grouping thousands of faces."""

import tracemalloc

import cv2
import numpy as np

from livefaces import Appearance, Status
from livefaces.faces.samples import Sample
from livefaces.identity.resolver import resolve
from livefaces.identity.set_model import SetModel, unit
from livefaces.identity.strangers import StrangerBook
from scripts.measure.command import run, timed
from scripts.measure.inputs import PEOPLE, scratch

FACES_A_PHOTO = 10


def find(photos: int = 1000) -> None:
    """Time `find` over the kept faces of that many group photos, with ten faces in each."""
    rng, portraits = np.random.default_rng(0), [[cv2.imread(str(photo)) for photo in each] for each in PEOPLE]
    with scratch() as folder:
        (stored := folder / "stored").mkdir()
        for number in range(photos):
            row = [portraits[person][rng.integers(1, 10)] for person in rng.permutation(len(PEOPLE))[:FACES_A_PHOTO]]
            row = [cv2.copyMakeBorder(each, 30, 30, 20, 20, cv2.BORDER_CONSTANT, value=(70,) * 3) for each in row]
            cv2.imwrite(str(stored / f"{number}.jpg"), np.vstack([np.hstack(row[:5]), np.hstack(row[5:])]))
        out = "--out", folder / "results"
        kept = run("process", stored, *out, "--keep-faces", "--gallery", folder / "none.db").records
        whole, one = (run("find", PEOPLE[0][0], path, *out, repeats=3).seconds for path in (stored, stored / "0.jpg"))
    print(f"find over {len(kept):,} kept faces: {whole:.2f} s; over one photo's: {one:.2f} s")


def grouping(strangers: int = 10_000) -> None:
    """Time the grouping of made-up strangers who are all different, which is the most work, and of twice as many."""
    rng, crop = np.random.default_rng(0), np.zeros((112, 92), np.uint8)
    vectors = unit(rng.standard_normal((2 * strangers, 512), np.float32))
    faces = [
        Appearance(status=Status.STRANGER, source="", track=at, start=at, end=at, signature=signature)
        for at, signature in enumerate(SetModel.of([Sample(crop, vector, 0.9)]).pack() for vector in vectors)
    ]
    for count in strangers, 2 * strangers:
        print(f"{count:,} strangers: {timed(resolve, [faces[:count]], StrangerBook()):.1f} s")
    tracemalloc.start()
    resolve([faces[:strangers]], StrangerBook())
    print(f"{strangers:,} strangers: {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB")
    tracemalloc.stop()

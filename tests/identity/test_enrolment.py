from contextlib import suppress

import cv2
import numpy as np
import pytest

from livefaces import EnrolmentError, MediaError, Recognizer, UsageError
from livefaces.demo.film import write_film
from livefaces.faces.stills import subject_of
from livefaces.identity.set_model import patches_of
from livefaces.media.photos import read_photo
from tests.scenes import ENROLLED, ORL, frames, photo, scene


def name_of(recognizer, person, number=8):
    return recognizer.identify(ORL[person][number]).name


def test_the_enrolled_are_named_and_nobody_else(knows_three):
    names = {(person, name_of(knows_three, person, number)) for person in ORL for number in range(5, 10)}
    assert names == {(person, person if person in ENROLLED else None) for person in ORL}


def test_one_photo_is_enough_and_the_missing_poses_are_told(knows_three):
    enrolled = knows_three.enrol("new", ORL["s12"][0])
    assert (enrolled.samples, len(enrolled.missing_poses), name_of(knows_three, "s12")) == (1, 4, "new")


def test_a_second_enrolment_adds_and_can_be_taken_back(knows_three):
    before = knows_three.gallery.require("s5").samples
    added = knows_three.enrol(" S5 ", ORL["s5"][9])
    assert (added.name, knows_three.gallery.require("s5").samples) == ("s5", before + 1)
    knows_three.gallery.remove_enrolment(added.id)
    assert (knows_three.gallery.require("s5").samples, name_of(knows_three, "s5")) == (before, "s5")


@pytest.mark.parametrize(("name", "person", "reason"), [("twin", "s5", "already_enrolled"), ("s5", "s11", "unlike")])
def test_somebody_elses_face_is_refused_unless_forced(name, person, reason, knows_three):
    before = knows_three.gallery.people()
    with pytest.raises(EnrolmentError, match="force") as refusal:
        knows_three.enrol(name, *ORL[person][5:8])
    assert (refusal.value.reason, refusal.value.name, "--" in str(refusal.value)) == (reason, "s5", False)
    assert knows_three.gallery.people() == before
    assert knows_three.enrol(name, *ORL[person][5:8], force=True).name == name


def test_a_face_that_two_enrolled_people_share_is_unclear(knows_three):
    knows_three.enrol("twin", *ORL["s5"][:5], force=True)
    assert knows_three.identify(ORL["s5"][8]).status == "unclear"


@pytest.mark.parametrize(
    ("people", "cause"),
    [([], "no face"), ([ORL["s11"][:2], ORL["s12"][:2]], "equally likely")],
    ids=["nobody", "two people"],
)
def test_a_clip_without_one_subject_is_refused_and_makes_no_gallery(people, cause, tmp_path):
    write_film(tmp_path / "clip.mp4", [(1, people)])
    with Recognizer(tmp_path / "new.db") as recognizer:
        with pytest.raises(EnrolmentError, match=f"clip.mp4: .*{cause}"):
            recognizer.enrol("new", tmp_path / "clip.mp4")
        assert cause in recognizer.identify(tmp_path / "clip.mp4").note
    assert not (tmp_path / "new.db").exists()


def test_somebody_who_passes_through_a_clip_is_left_out(knows_three, tmp_path):
    write_film(tmp_path / "clip.mp4", [(2, [ORL["s11"][:3]]), (0.5, [ORL["s12"][:1]]), (1, [ORL["s11"][3:5]])])
    knows_three.enrol("new", tmp_path / "clip.mp4")
    assert (name_of(knows_three, "s11"), name_of(knows_three, "s12", 0)) == ("new", None)


def test_the_person_whom_photos_have_in_common_is_the_subject(knows_three):
    others = "s12", "s16", "s18"
    images = [scene((photo("s11", n), 390, 180, 70), (photo(other), 220, 180, 110)) for n, other in enumerate(others)]
    knows_three.enrol_images("new", images)
    assert [name_of(knows_three, person) for person in ("s11", *others)] == ["new", None, None, None]


def test_a_photo_of_somebody_else_is_left_out_and_named(knows_three):
    enrolled = knows_three.enrol("new", *ORL["s11"][:3], ORL["s12"][0])
    assert (enrolled.left_out, name_of(knows_three, "s12", 0)) == ((str(ORL["s12"][0]),), None)


def test_a_bystander_is_not_the_subject(knows_three):
    image = cv2.cvtColor(scene((photo("s5"), 60, 90, 50), (photo("s11"), 240, 180, 120)), cv2.COLOR_GRAY2BGR)
    assert knows_three.identify_images([image]).status == "stranger"


@pytest.mark.parametrize("blur", [6, 9])
@pytest.mark.parametrize("kind", ["photo", "clip"])
def test_a_poor_subject_does_not_make_a_bystander_the_subject(kind, blur, knows_three):
    image = cv2.GaussianBlur(scene((photo("s16"), 240, 190, 150)), (0, 0), blur)
    image[:120, :120] = scene((photo("s11"), 60, 60, 45))[:120, :120]
    recording = knows_three.recording()
    for frame in frames(lambda time: image, 1 if kind == "clip" else 0):
        recording.add(frame)
    with suppress(EnrolmentError):
        knows_three.enrol_recording("new", recording) if kind == "clip" else knows_three.enrol_images("new", [image])
    assert name_of(knows_three, "s11", 7) is None


def test_crops_carry_a_stranger_from_a_video_into_the_gallery(knows_three, tmp_path):
    write_film(tmp_path / "clip.mp4", [(1, [ORL["s16"][:2]])])
    (seen,) = knows_three.process(tmp_path / "clip.mp4")
    assert knows_three.identify_crops(seen.crops).status == "stranger"
    knows_three.enrol_crops("new", seen.crops, source="clip")
    assert (knows_three.identify_crops(seen.crops).name, name_of(knows_three, "s16")) == ("new", "new")


def test_one_broken_file_stores_nothing(knows_three, tmp_path):
    (tmp_path / "broken.jpg").write_text("no picture")
    with pytest.raises(MediaError, match="broken"):
        knows_three.enrol("new", ORL["s11"][0], tmp_path / "broken.jpg")
    assert knows_three.gallery.person("new") is None


@pytest.mark.parametrize("settings", [{"strictness": 1}, {"strictness": float("nan")}, {"descriptor": "eigen"}])
def test_senseless_settings_are_refused(settings):
    with pytest.raises(UsageError):
        Recognizer(**settings)


def test_two_photos_of_two_people_are_said_to_be_that(knows_three):
    with pytest.raises(EnrolmentError, match=r"seem to show different people.*1\.pgm.*2\.pgm") as refusal:
        knows_three.enrol("new", ORL["s11"][0], ORL["s16"][1])
    assert refusal.value.reason == "different_people"


@pytest.mark.parametrize("kind", ["photos", "clip"])
def test_the_same_files_again_store_nothing_twice(kind, knows_three, tmp_path):
    write_film(tmp_path / "clip.mp4", [(1.5, [ORL["s11"][:3]])])
    files = ORL["s11"][:3] if kind == "photos" else [tmp_path / "clip.mp4"]
    first, again = (knows_three.enrol("new", *files) for _ in range(2))
    assert (again.id, again.samples, knows_three.gallery.require("new").samples) == (first.id, 0, first.samples)
    assert knows_three.enrol("new", *files, ORL["s11"][8]).samples == 1


def test_one_photo_of_another_look_is_not_outweighed_by_a_clip(knows_three, tmp_path):
    write_film(tmp_path / "clip.mp4", [(5, [ORL["s11"]])])
    assert knows_three.enrol("new", tmp_path / "clip.mp4").samples >= 6
    knows_three.enrol("new", ORL["s16"][0], force=True)  # as unlike as a look can be
    assert [name_of(knows_three, *each) for each in (("s16", 0), ("s16", 2), ("s11", 8))] == ["new"] * 3


def test_a_forced_enrolment_undoes_a_mistaken_mark_and_no_other(knows_three):
    def crops(person):
        return np.stack([subject_of(read_photo(each), knows_three.people.observer).crop for each in ORL[person][6:9]])

    _, sister = (knows_three.gallery.add_lookalike("s5", crops(person)) for person in ("s5", "s11"))
    assert name_of(knows_three, "s5") is None
    knows_three.enrol_crops("s5", crops("s5"), source="camera", force=True)
    assert (name_of(knows_three, "s5"), [mark.id for mark in knows_three.gallery.marks("s5")]) == ("s5", [sister])


def test_a_head_that_turns_is_stored_and_makes_several_patches(shared, knows_three):
    photos = [*shared.glob("hard/turned/*/head01/*")]
    knows_three.enrol("new", *photos)
    samples = knows_three.people.observer.samples_of(knows_three.gallery.crops("new"))
    assert (len(samples), sum(each.conditions.turn > 0.65 for each in samples) >= 3) == (len(photos), True)
    assert len(patches_of(samples)) >= 3


@pytest.mark.parametrize(
    "crops", [np.zeros((112, 92), np.uint8), np.zeros((1, 92, 112), np.uint8), np.zeros((1, 112, 92))]
)
def test_crops_of_a_wrong_shape_are_refused(crops, knows_three):
    for call in knows_three.identify_crops, lambda crops: knows_three.enrol_crops("new", crops, source=""):
        with pytest.raises(UsageError, match="112, 92"):
            call(crops)


def test_crops_that_show_nobody_are_neither_judged_nor_enrolled(knows_three):
    crops = np.stack([cv2.GaussianBlur(crop, (0, 0), 14) for crop in knows_three.gallery.crops("s5")])
    assert knows_three.identify_crops(crops).reason == "no_face"
    with pytest.raises(EnrolmentError, match="no face shows clearly"):
        knows_three.enrol_crops("new", crops, source="blurred")


def test_a_very_poor_face_never_stands_for_a_person(knows_three):
    poor = [cv2.GaussianBlur(scene((photo(person), 240, 180, 90)), (0, 0), 5) for person in ("s11", "s16")]
    assert all(knows_three.faces(image)[0].crop is not None for image in poor)
    assert knows_three.compare(*poor).same is None
    with pytest.raises(EnrolmentError, match="no face shows clearly"):
        knows_three.enrol_images("new", poor[:1])

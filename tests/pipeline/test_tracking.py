import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import cv2
import numpy as np
import pytest

from livefaces import Pipeline, Recognizer, UsageError, Video
from livefaces.faces.align import cut_crop
from livefaces.faces.boxes import Box
from livefaces.faces.detector import Detection
from livefaces.faces.samples import Observation
from livefaces.identity.calibration import probability
from livefaces.media.picture import Picture
from livefaces.tracking.detection import ScheduledDetector
from tests.scenes import ORL, frames, photo, scene

FIVE, SIX, STRANGER, OTHER = photo("s5"), photo("s6"), photo("s11"), photo("s16")


def results(recognizer, draw, seconds, *, live=False):
    recognizer.people.refresh()
    pipeline = recognizer.pipeline() if live else Pipeline("test", recognizer.people, recognizer.bar)
    return [*map(pipeline.step, frames(draw, seconds)), pipeline.finish()]


def appearances(recognizer, draw, seconds):
    ended = [each for result in results(recognizer, draw, seconds) for each in result.ended]
    return sorted(ended, key=lambda each: (each.start, each.boxes[0, 2]))


def spans(found):
    return [(each.label, round(each.start, 2), round(each.end, 2)) for each in found]


def test_every_frame_of_a_moving_face_gets_its_box(knows_three):
    (found,) = appearances(knows_three, lambda time: scene((FIVE, 90 + 150 * time, 180, 90)), 2)
    frame, time, x, _, w, _ = found.boxes.T
    assert (found.name, frame.tolist()) == ("s5", list(range(50)))
    assert np.abs(x + w / 2 - (90 + 150 * time)).max() < 12


def test_a_close_up_profile_on_a_dark_stage_is_tracked(shared, knows_three):
    clip = shared / "clips/hamilton/short_hamilton_clip.mp4"
    (close_up,) = (each for each in knows_three.process(clip, end=2.72) if each.width > 120)
    assert set(range(22, 81)) <= set(close_up.boxes[:, 0]) <= set(range(20, 82))


def test_a_face_keeps_its_box_while_it_leaves_the_picture(shared, knows_three):
    found = knows_three.process(shared / "clips/doorway.mp4", start=5.5, end=6.6)
    leaving = max(found, key=lambda each: each.width)
    assert set(range(180, 197)) <= set(leaving.boxes[:, 0])


def test_a_late_face_is_followed_back_to_its_first_frame(knows_three):
    def draw(time):
        return scene(*[(FIVE, 1100, 600, 40)] * (0.55 < time < 1.7), size_wh=(1280, 720))

    assert spans(appearances(knows_three, draw, 2)) == [("s5", 0.56, 1.68)]


@pytest.mark.parametrize("width", [36, 150])
def test_a_new_face_is_seen_live_within_half_a_second(width, knows_three):
    def draw(time):
        return scene(*[(FIVE, 900, 400, width)] * (time > 0.5), size_wh=(1280, 720))

    first = next(result for result in results(knows_three, draw, 1.2, live=True) if result.faces)
    assert first.frame.time < 0.95


@pytest.mark.parametrize("stranger", ["s11", "s12", "s16", "s18"])
@pytest.mark.parametrize("live", [False, True])
def test_a_cut_to_a_stranger_in_the_same_spot_ends_the_name(stranger, live, knows_three):
    told = results(
        knows_three, lambda time: scene((FIVE if time < 1.5 else photo(stranger), 240, 180, 90)), 2.6, live=live
    )
    first, second = sorted((each for result in told for each in result.ended), key=lambda each: each.start)
    assert (first.name, second.status) == ("s5", "stranger")
    assert 1.4 < first.end < 1.8
    assert max(result.frame.time for result in told if any(face.name for face in result.faces)) < 1.8


@pytest.mark.parametrize("stranger", ["s11", "s12", "s16", "s18"])
@pytest.mark.parametrize("blur", [5, 7])
def test_a_stranger_too_poor_to_judge_does_not_inherit_the_name(stranger, blur, knows_three):
    poor, sharp = cv2.GaussianBlur(scene((photo(stranger), 240, 180, 90)), (0, 0), blur), scene((FIVE, 240, 180, 90))
    (named,) = (each for each in appearances(knows_three, lambda t: sharp if 1 < t < 2 else poor, 3.5) if each.name)
    assert (named.start, named.end) == pytest.approx((1, 2), abs=0.3)


def test_a_slow_fade_to_a_stranger_does_not_carry_the_name(knows_three):
    def draw(time):
        share = float(np.clip((time - 1) / 2, 0, 1))
        return scene((cv2.addWeighted(FIVE, 1 - share, STRANGER, share, 0), 240, 180, 110))

    found = appearances(knows_three, draw, 4.5)
    assert (found[0].name, found[-1].name) == ("s5", None)
    assert max(each.end for each in found if each.name) < 3.3


def test_people_who_cross_keep_their_own_tracks(knows_three):
    found = appearances(
        knows_three, lambda time: scene((SIX, 400 - 110 * time, 180, 80), (FIVE, 70 + 110 * time, 180, 90)), 3
    )
    assert spans(found) == [("s5", 0, 2.96), ("s6", 0, 2.96)]
    assert found[0].boxes[-1, 2] > 300 > 100 > found[1].boxes[-1, 2]


@pytest.mark.parametrize(("hidden", "boxes"), [(0.3, 75), (1.4, 40)])
def test_a_covered_face_is_picked_up_again_and_a_short_gap_is_filled(hidden, boxes, knows_three):
    (found,) = appearances(knows_three, lambda time: scene(*[(FIVE, 240, 180, 60)] * (not 0 <= time - 1 < hidden)), 3)
    assert (found.name, len(found.boxes)) == ("s5", boxes)


def test_a_bad_start_does_not_doom_a_track(knows_three):
    def draw(time):
        return cv2.GaussianBlur(scene((FIVE, 240, 180, 90)), (0, 0), max(0.1, 6 - 8 * time))

    told = results(knows_three, draw, 2, live=True)
    assert [event.event for result in told for event in result.events] == ["entered", "identified", "left"]


def test_of_two_faces_that_match_one_person_the_weaker_is_unclear(knows_three):
    told = results(knows_three, lambda time: scene((photo("s5", 0), 140, 180, 110), (FIVE, 380, 180, 36)), 1.5)
    assert [face.label for face in sorted(told[-2].faces, key=lambda face: face.box.x)] == ["s5", "unclear"]
    assert [each.label for each in sorted(told[-1].ended, key=lambda each: each.boxes[0, 2])] == ["s5", "unclear"]


def test_a_stranger_who_returns_keeps_their_label(knows_three):
    shots = [(STRANGER, 40), (OTHER, 120), (photo("s11", 3), 40)]
    found = appearances(knows_three, lambda t: scene((shots[int(t)][0], 240, 180, 90), backdrop=shots[int(t)][1]), 3)
    assert [each.label for each in found] == ["stranger 1", "stranger 2", "stranger 1"]


@pytest.mark.parametrize(("face", "guesses"), [(FIVE, {"s5"}), (STRANGER, set())], ids=["enrolled", "stranger"])
def test_a_first_guess_comes_before_the_verdict_and_never_in_an_event(face, guesses, knows_three):
    told = results(knows_three, lambda time: scene((face, 240, 180, 90)), 1, live=True)
    faces = [face for result in told for face in result.faces]
    assert {face.guess for face in faces} - {None} == guesses
    assert all(face.name is None for face in faces if face.guess)
    assert next(event for result in told for event in result.events).name is None


def test_a_live_pipeline_follows_the_gallery(knows_three, monkeypatch):
    monkeypatch.setattr("livefaces.identity.visitors.REFRESH_SECONDS", 0)
    pipeline, image, clock = knows_three.pipeline(), scene((STRANGER, 240, 180, 90)), iter(range(1000))

    def events():
        told = [pipeline.feed(image, next(clock) / 25) for _ in range(20)]
        return [(event.event, event.name) for result in told for event in result.events]

    assert events() == [("entered", None), ("stranger", None)]
    with Recognizer(knows_three.gallery.path) as other:
        other.enrol("s11", *ORL["s11"][:3])
        assert events() == [("identified", "s11")]
        other.gallery.add_lookalike("s11", pipeline.crops_of(1))
        assert events() == [("corrected", None)]


def test_a_live_pipeline_goes_on_while_another_program_holds_the_gallery(knows_three, monkeypatch):
    monkeypatch.setattr("livefaces.identity.visitors.REFRESH_SECONDS", 0)
    monkeypatch.setattr("livefaces.gallery.database.PATIENCE_SECONDS", 0)  # so that any wait is an error
    pipeline = knows_three.pipeline()
    with closing(sqlite3.connect(knows_three.gallery.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        told = [pipeline.step(frame) for frame in frames(lambda time: scene((FIVE, 240, 180, 90)), 0.6)]
    assert told[-1].faces[0].name == "s5"


@pytest.mark.parametrize("time", [0.5, 1.0, float("nan")])
def test_frames_out_of_order_are_refused(time, knows_three):
    pipeline = knows_three.pipeline()
    pipeline.feed(scene(), 1.0)
    with pytest.raises(UsageError, match="in order"):
        [pipeline.feed(scene(), time) for _ in range(200)]


@pytest.mark.parametrize("clip", ["bottle-detection.mp4", "highway_cif.mp4"])
def test_a_video_without_faces_has_no_appearance(clip, shared, knows_three):
    assert knows_three.process(shared / "clips/no-faces" / clip) == []


def test_a_poster_is_motionless_through_the_noise(knows_three):
    poster, rng = scene((FIVE, 240, 180, 50)), np.random.default_rng(0)
    (found,) = appearances(knows_three, lambda time: cv2.add(poster, rng.integers(0, 12, poster.shape, np.uint8)), 2.5)
    assert found.motionless


def test_nobody_in_a_dim_crowd_is_taken_for_a_signer(shared, tmp_path):
    with Recognizer(tmp_path / "signers.db") as recognizer:
        for person in sorted((shared / "sets/signers/enrol").iterdir()):
            recognizer.enrol(person.name, person)
        found = recognizer.process(shared / "clips/doorway.mp4")
    assert len(found) >= 24
    assert [each.name for each in found if each.name] == []


def test_a_person_who_talks_is_not_motionless(shared, knows_three):
    assert [each.motionless for each in knows_three.process(shared / "clips/talker.mpg")] == [False]


def test_a_photo_that_is_moved_about_is_motionless_too_but_one_that_changes_is_not(knows_three):
    (carried,) = appearances(knows_three, lambda time: scene((FIVE, 200 + 15 * time, 180, 90)), 5)
    (alive,) = appearances(knows_three, lambda time: scene((photo("s5", 5 + int(time)), 240, 180, 90)), 5)
    assert (carried.motionless, alive.motionless) == (True, False)


def test_a_poster_is_motionless_live_as_well(knows_three):
    told = results(knows_three, lambda time: scene((FIVE, 240, 180, 90)), 2.5, live=True)
    assert [told[10].faces[0].motionless, told[-2].faces[0].motionless, told[-1].events[-1].motionless] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize("clip", ["65241", "65506", "65843"])
def test_signers_who_hold_their_heads_still_are_alive(clip, shared, knows_three):
    (path,) = shared.glob(f"sets/signers/probe/*/{clip}.mp4")
    assert [each.motionless for each in knows_three.process(path)] == [False]


def test_a_living_person_keeps_the_name_beside_their_better_portrait(knows_three):
    def draw(time):
        return scene((photo("s5", 0), 130, 180, 130), (photo("s5", 6 + int(time)), 370 + 5 * time, 180, 70))

    portrait, living = appearances(knows_three, draw, 3)
    assert [(each.label, each.reason, each.motionless) for each in (portrait, living)] == [
        ("unclear", "duplicate", True),
        ("s5", None, False),
    ]


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize(("gain", "count"), [(2.5, 1), (4, 2), (50, 1), (50, 4)])
def test_a_flash_ends_no_track(gain, count, live, knows_three):
    def draw(time):
        image = scene((FIVE, 240 + 10 * time, 180, 90), (STRANGER, 90, 150, 60))
        return cv2.convertScaleAbs(image, alpha=gain) if 25 <= round(time * 25) < 25 + count else image

    told = results(knows_three, draw, 2, live=live)
    assert sorted(spans(each for result in told for each in result.ended)) == [("s5", 0, 1.96), ("stranger 1", 0, 1.96)]


@pytest.mark.parametrize("rate", [0.5, 1, 2.5])
def test_a_seated_person_is_one_appearance_at_any_rate(rate, shared, knows_three):
    pipeline = knows_three.pipeline()
    with Video(shared / "clips/webcam.mp4") as video:
        told = [pipeline.step(frame) for frame in video.frames(0, 12) if frame.index % round(video.rate / rate) == 0]
    (found,) = (each for result in [*told, pipeline.finish()] for each in result.ended)
    assert found.end - found.start > 9


@pytest.mark.parametrize("speed", [150, 400, 700])
def test_a_moving_face_is_named_from_every_tenth_frame(speed, knows_three):
    pipeline = knows_three.pipeline()
    sparse = frames(lambda time: scene((FIVE, 80 + speed * time, 180, 70), size_wh=(1280, 360)), 1.7)[::10]
    told = [*map(pipeline.step, sparse), pipeline.finish()]
    assert [each.name for result in told for each in result.ended] == ["s5"]


def test_a_face_leaves_when_it_was_last_seen_not_when_its_track_ends(knows_three):
    told = results(knows_three, lambda time: scene(*[(FIVE, 240, 180, 60)] * (time < 1)), 3.5, live=True)
    ((result, left),) = ((result, event) for result in told for event in result.events if event.event == "left")
    assert result.frame.time - left.time > 1.5
    assert (datetime.now().astimezone() - left.at).total_seconds() > result.frame.time - left.time


def test_each_view_cuts_its_crop_again(knows_three):
    def draw(time):
        return scene((photo("s5", 5 + int(2 * time)), 200 + 30 * time, 180, 90))

    (found,) = appearances(knows_three, draw, 2.5)
    assert len(found.crops) > 3
    for crop, (time, *view) in zip(found.crops, found.views, strict=True):
        assert np.array_equal(cut_crop(Picture.from_array(draw(time)), np.reshape(view, (2, 3))), crop)


def test_names_have_the_confidence_asked_for_and_do_not_flicker(knows_three):
    """The face comes and goes in a blur, and the strictness lies among the odds that it reaches."""

    def draw(time):
        return cv2.GaussianBlur(scene((photo("s5", 5 + int(time * 3) % 5), 240, 180, 90)), (0, 0), 4 + np.sin(5 * time))

    (found,) = appearances(knows_three, draw, 4)
    for offset in (-2, -1, -0.5, 0):
        knows_three.bar = found.candidates[0].odds + offset
        told = results(knows_three, draw, 4, live=True)
        events = [event for result in told for event in result.events]
        named = [each for each in (*events, *(face for result in told for face in result.faces)) if each.name]
        assert all(each.confidence >= probability(knows_three.bar) for each in named)
        assert named or offset > -1
        assert sum(event.event == "corrected" for event in events) <= 1


@pytest.mark.parametrize("clip", ["signer004/64283", "signer031/40835"])
def test_a_hand_over_a_face_makes_no_second_box(clip, shared, knows_three):
    assert len(knows_three.process(shared / f"sets/signers/probe/{clip}.mp4")) == 1


def test_a_chin_that_the_detector_takes_for_a_face_makes_no_second_box(knows_three, monkeypatch):
    observer = knows_three.people.observer
    chin, examine = Detection(Box(200, 205, 80, 80), 0, 0.8), observer.examine
    monkeypatch.setattr(
        observer, "examine", lambda *at: Observation(chin.box, 0, 0.8) if at[1] is chin else examine(*at)
    )
    detector, pipeline = ScheduledDetector(observer.detector), knows_three.pipeline()
    looks = map(detector.look, frames(lambda time: scene((FIVE, 240, 180, 90)), 1.5))
    told = [
        pipeline.take(replace(look, detections=look.detections + [chin] * (look.frame.time > 0.5))) for look in looks
    ]
    assert {face.track for result in told for face in result.faces} == {1}


def test_one_man_in_a_stage_clip_keeps_his_name_in_all_his_tracks(shared, knows_three):
    for person in sorted((shared / "clips/hamilton/enrol").iterdir()):
        knows_three.enrol(person.name, person)
    found = knows_three.process(next(shared.glob("clips/hamilton/*.mp4")))
    assert "duplicate" not in [each.reason for each in found]
    assert sum(each.end - each.start for each in found if each.name == "lin-manuel-miranda") > 4

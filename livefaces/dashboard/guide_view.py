"""The screen of a guided enrolment."""

from livefaces.dashboard.canvas import Area, Span, width_of
from livefaces.dashboard.cards import bar
from livefaces.dashboard.dialogues import hints
from livefaces.dashboard.guide import PROMPTS, SAMPLES_A_POSE, TOTAL_SECONDS, Guide
from livefaces.dashboard.inks import BOLD, CYAN, DIM, GREEN, YELLOW
from livefaces.dashboard.pictures import draw_box, draw_frame
from livefaces.identity.enrolment import POSES
from livefaces.media.picture import Picture

ARROWS = {"straight": "●", "left": "◀", "right": "▶", "up": "▲", "down": "▼"}  # as in a mirror


def draw_guide(whole: Area, guide: Guide, picture: Picture, name: str) -> None:
    """The picture is mirrored here only: the stored crops are as the camera saw them."""
    pose, words = guide.pose or POSES[0], whole
    if whole.height >= 10:
        keys = hints({"enter": "finish now", "esc": "cancel"})
        end = whole.write_right(0, " ", *keys) if whole.width >= 60 else whole.width
        whole.part(width=end).write(0, 0, (" livefaces ", CYAN.chip), " Enrolling ", (name, BOLD))
        covered = draw_frame(whole.part(y=1, height=whole.height - 5), picture, lambda rgb: rgb[:, ::-1])
        if guide.glimpse:
            box = guide.glimpse.box
            draw_box(covered, picture, box._replace(x=picture.width - box.x - box.w), YELLOW if guide.advice else GREEN)
        whole.write_centred(whole.height - 4, *bar(guide.elapsed / TOTAL_SECONDS, covered.width, CYAN))
        words = whole.part(y=whole.height - 3)
    words.write_centred(0, (f"{ARROWS[pose]} ", CYAN), (PROMPTS[pose], BOLD))
    words.write_centred(1, (guide.advice, YELLOW))
    poses = [_ticked(guide, each, f" {each}   ") for each in POSES]
    words.write_centred(2, *(poses if width_of(*poses) <= whole.width else [_ticked(guide, p, " ") for p in POSES]))


def _ticked(guide: Guide, pose: str, text: str) -> Span:
    if guide.counts[pose] >= SAMPLES_A_POSE:
        return f"✓{text}", GREEN
    return f"○{text}", CYAN.bold if pose == guide.pose else DIM

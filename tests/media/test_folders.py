import pytest

from livefaces.errors import MediaError
from livefaces.media.folders import PHOTO_SUFFIXES, files_in, is_photo, people_in
from tests.forms import litter


def fill(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


def test_photos_come_in_natural_order_without_litter(tmp_path):
    photos = fill(tmp_path, ["2.JPG", "10.jpg", "a/9.png", "a/11.heic", "B²/1.pgm", "c [1] %d.jpeg", "李.webp"])
    fill(tmp_path, ["clip.mp4", ".hidden/1.jpg"])
    litter(tmp_path)
    assert files_in(tmp_path, PHOTO_SUFFIXES) == photos
    assert all(map(is_photo, photos))


def test_links_are_followed_but_never_in_circles(tmp_path):
    photo, elsewhere, _ = fill(tmp_path, ["root/1.jpg", "other/2.jpg", "outside.jpg"])
    root = photo.parent
    links = {"3.jpg": elsewhere, "broken.jpg": root / "gone", "loop": root, "more": elsewhere.parent, "up": tmp_path}
    for name, target in {**links, "self.jpg": root / "self.jpg"}.items():
        (root / name).symlink_to(target)
    names = "1.jpg", "3.jpg", "broken.jpg", "more/2.jpg", "self.jpg"  # the dead ones too, to be reported
    assert files_in(root, PHOTO_SUFFIXES) == [root / name for name in names]


def test_each_person_gets_only_their_own_files(tmp_path):
    files = fill(tmp_path, ["Ada/1.jpg", "Ada/trip/2.MOV", "Bo/1.png", "Nobody/notes.txt", "loose.jpg"])
    litter(tmp_path)
    (tmp_path / "Ada/everybody").symlink_to(tmp_path)
    assert people_in(tmp_path) == {"Ada": files[:2], "Bo": files[2:3]}


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(MediaError, match="gone: No such"):
        people_in(tmp_path / "gone")

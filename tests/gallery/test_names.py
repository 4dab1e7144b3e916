import sqlite3
from contextlib import closing

import pytest

from livefaces.errors import UsageError
from livefaces.gallery import clean_name, same_name


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Zo\u00eb", "ZOE\u0308", True),
        (" Ada  King\u00a0", "ada king", True),
        ("Strauß", "STRAUSS", True),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ", True),
        ("Ａｄａ", "ada", True),
        ("\ud55c", "\u1112\u1161\u11ab", True),
        ("\ufeffAda\u200e", "Ada", True),
        ("Zoë", "Zoe", False),
        ("Ada King", "AdaKing", False),
        ("A_a", "Ada", False),
    ],
)
def test_spellings(gallery, crops, a, b, same):
    assert same_name(a, b) is same
    gallery.add(a, crops(0), source="")
    gallery.add(b, crops(1), source="")
    assert len(gallery.people()) == (1 if same else 2)
    assert gallery.person(a).name == clean_name(a)


@pytest.mark.parametrize("name", ["[red]", "=1+1", "../x", "O'Ada\"; --", "007", "李", "علی\u200cرضا", "x" * 255])
def test_text_stays_text(gallery, crops, name):
    gallery.add(name, crops(0), source=name)
    assert [person.name for person in gallery.people()] == [name]
    assert gallery.enrolments(name)[0].source == name


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\nb", "a\0", "\x1b[31m", "a\u202eb", "\udcff", "x" * 256])
def test_refused(gallery, crops, name):
    with pytest.raises(UsageError) as refusal:
        gallery.add(name, crops(0), source="")
    assert str(refusal.value).isprintable()
    assert not gallery.path.parent.exists()


@pytest.mark.parametrize(
    "label", ["stranger 1", " STRANGER  20", "Stranger7", "stranger", "Unclear", "ｕｎ\u200bclear"]
)
def test_a_label_is_no_name(gallery, crops, label):
    gallery.add("Stranger Things", crops(0), source="")
    for change in (lambda: gallery.add(label, crops(1), source=""), lambda: gallery.rename("Stranger Things", label)):
        with pytest.raises(UsageError) as refusal:
            change()
        assert refusal.value.reason == "label"
    assert [person.name for person in gallery.people()] == ["Stranger Things"]


def test_people_whom_an_earlier_release_named_so_can_be_read_renamed_merged_and_removed(gallery, crops):
    labels = ["stranger", "stranger 1", "unclear"]
    for number, label in enumerate(labels):
        gallery.add("Ada", crops(number), source="")
        with closing(sqlite3.connect(gallery.path)) as db, db:
            db.execute("UPDATE people SET name = ?1, name_key = ?1 WHERE name = 'Ada'", [label])
    assert [person.name for person in gallery.people()] == labels
    assert (gallery.crops("Stranger 1") == crops(1)).all()
    gallery.rename("stranger 1", "Ada")
    gallery.merge("stranger", "Ada")
    gallery.remove("unclear")
    assert [(person.name, person.enrolments) for person in gallery.people()] == [("Ada", 2)]

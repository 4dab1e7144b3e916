"""Each of the page's jobs, in Chromium. They are done on a phone, and each screen is also checked on a desktop."""

import time

import cv2
import pytest

from livefaces import Archive, Source, Watch
from livefaces.gallery.rows import LoggedVisit
from livefaces.web.subscriber import Subscriber
from tests.browser import chromium
from tests.scenes import photo, scene
from tests.servers import free_port, wait_until
from tests.web.page import SIZES, Page
from tests.web.serving import AWKWARD, TOKEN, jpeg, keep_visits, served, watching

CARDS = "main .card strong"


@pytest.fixture(scope="module")
def browser(program, tmp_path_factory):
    """Its camera shows s18."""
    folder = tmp_path_factory.mktemp("browser")
    greys = [scene((photo("s18", number), 320, 240, 200), size_wh=(640, 480)) for number in range(5)]
    frames = [b"FRAME\n" + grey.tobytes() + b"\x80" * (grey.size // 2) for grey in greys]
    (camera := folder / "camera.y4m").write_bytes(b"YUV4MPEG2 W640 H480 F10:1 Ip A1:1 C420jpeg\n" + b"".join(frames))
    fakes = "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"
    with chromium(program, folder / "profile", *fakes, f"--use-file-for-fake-video-capture={camera}") as browser:
        yield browser


@pytest.fixture
def page(browser):
    yield Page(browser)
    browser.get("about:blank")
    assert [line for line in browser.get_log("browser") if line["source"] != "network"] == []


@pytest.mark.parametrize("size", SIZES)
def test_signing_in_and_the_empty_screens(page, size, tmp_path):
    page.resize(size)
    with served(tmp_path / "none.db") as server:
        page.browser.get(server.url)
        page.type("not the token")
        page.click("Sign in")
        page.shows("not this server's token")
        page.check("sign-in")
        page.sign_in(server.url)
        assert page.until("[location.href, document.cookie]") == [f"{server.url}/", ""]
        screens = {"Live": "No camera", "Today": "No visits", "People": "Nobody is", "Strangers": "--keep-faces"}
        for tab, text in screens.items():
            page.click(tab)
            page.shows(text)
            page.check(f"empty-{tab.lower()}")
        page.click("Sign out")
        page.shows("Sign in")
        page.type(TOKEN)
        page.click("Sign in", "People")
    assert not (tmp_path / "none.db").exists()


def test_the_live_picture_a_lost_source_and_a_server_that_has_gone(page, knows_three, film, tmp_path):
    knows_three.gallery.rename("s5", AWKWARD)
    (settings := tmp_path / "door.toml").write_text(
        f"[[source]]\naddress = '{film}'\nlabel = 'Door'\n"
        f"[[source]]\naddress = 'rtsp://127.0.0.1:{free_port()}/yard'\nlabel = 'Yard'\n"
    )
    with watching("--settings", settings, "--gallery", knows_three.gallery.path) as watch:
        page.sign_in(watch.url)
        page.lists(".box", [AWKWARD, "stranger 1"])
        page.lists(".source .badge", ["Live", "Lost"])
        page.shows(f"{AWKWARD} was recognised")
        middle = "(box => (box.offsetLeft + box.offsetWidth / 2) / box.offsetParent.offsetWidth)"
        assert page.until(f"{middle}(document.querySelector('.box.known'))") == pytest.approx(0.25, abs=0.06)
        page.check("live")
        watch.stop()
    page.shows("The server does not answer")
    page.lists(".source .badge", ["No answer"] * 2)
    page.lists(".box", [])
    page.check("gone")


def test_zones_are_drawn_in_their_place(page, knows_three, film):
    with Watch(knows_three, Source(film, "Door", zones=((0.05, 0.1, 0.4, 0.8),))) as watch:
        (live := Subscriber(watch)).take(next(result for result in watch if any(face.name for face in result.faces)))
        with served(knows_three.gallery.path, live=live) as server:
            page.sign_in(server.url)
            sides = "[it.offsetLeft, it.offsetWidth].map(pixels => pixels / it.offsetParent.offsetWidth)"
            for size in SIZES:
                page.resize(size)
                shares = page.until(f"(it => it && {sides})(document.querySelector('.zone'))")
                assert shares == pytest.approx([0.05, 0.4], abs=0.01)
            page.check("zone")


def test_the_day_and_its_download(page, server, knows_three, tmp_path):
    gallery, now = knows_three.gallery, time.time()
    for name, start in ("s5", now), ("s6", now - 3 * 86_400):
        gallery.log_sighting(gallery.require(name).id, "Door", start, start, 1, expires=now + 600)
    keep_visits(knows_three, (1, "s16"))
    ongoing = LoggedVisit("s10", None, "Door", now - 1, now, 1, here=True)
    gallery.save_open_visit("id", gallery.require("s10").id, ongoing, expires=now + 600)
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.sign_in(server.url)
    page.click("Today")
    page.shows("3 people, 1 here now")
    page.check("today")
    day = time.strftime("%Y-%m-%d", time.localtime(now - 3 * 86_400))
    page.until("(arguments[0].value = arguments[1], arguments[0].onchange(), 1)", page.find("input"), day)
    page.lists("td strong", ["s6"])
    page.click("Download CSV")
    table = tmp_path / f"livefaces-{day}.csv"
    wait_until(lambda: table.exists() and table.stat().st_size)
    assert [line.split(",")[0] for line in table.read_text("utf-8-sig").splitlines()] == ["name", "s6"]


def test_enrolling_by_upload_and_by_camera(page, server, knows_three, tmp_path):
    (tmp_path / "wall.jpg").write_bytes(jpeg())
    cv2.imwrite(str(tmp_path / "large.bmp"), scene((photo("s16", 1), 1200, 900, 500), size_wh=(2400, 1800)))
    page.sign_in(server.url)
    page.click("Enrol somebody")
    page.type("Ada")
    page.find("[type=file]").send_keys(str(tmp_path / "wall.jpg"))
    page.shows("1 picture")
    page.click("Enrol")
    page.shows("no face shows")
    page.check("enrol-refused")
    page.click("Clear")
    page.find("[type=file]").send_keys(str(tmp_path / "large.bmp"))
    page.find(".faces img")
    page.click("Enrol")
    page.shows("Enrolled “Ada”")

    page.click("Enrol somebody", "Use the camera")
    page.type("Bea")
    page.shows("Face the camera")
    page.check("enrol-camera")
    page.until("window.track = document.querySelector('video').srcObject.getTracks()[0], 1")
    page.until("window.setTimeout = (later => (then, ms) => later(then, ms < 1500 ? 50 : ms))(setTimeout), 1")
    page.click("Take pictures")
    page.until("track.readyState === 'ended'")
    page.check("enrol-taken")
    page.click("Enrol")
    page.lists(CARDS, ["Ada", "Bea", "s10", "s5", "s6"])
    assert [face.name for face in knows_three.faces(jpeg("s16", "s18", number=2))] == ["Ada", "Bea"]


def test_looking_after_people(page, server, knows_three, tmp_path):
    (tmp_path / "s5.jpg").write_bytes(jpeg("s5"))
    page.sign_in(server.url)
    page.click("Enrol somebody")
    page.type("Twin")
    page.find("[type=file]").send_keys(str(tmp_path / "s5.jpg"))
    page.find(".faces img")
    page.click("Enrol")
    page.shows("already enrolled as “s5”")
    page.check("enrol-doubt")
    page.click("Enrol anyway", "s5", "Rename")
    page.type(AWKWARD)
    page.click("Rename")
    page.lists(CARDS, [AWKWARD, "s10", "s6", "Twin"])
    page.check("people")
    page.click("Twin", "Merge")
    page.check("merge")
    page.click(AWKWARD, "Merge")
    page.lists(CARDS, [AWKWARD, "s10", "s6"])
    page.click(AWKWARD)
    page.until("document.querySelectorAll('dialog img').length === 6")
    page.check("person")
    page.click("Erase", "Erase")
    page.shows("Erased 5 pictures")
    page.click("s6", "Remove", "Cancel", "✕", "s10", "Remove")
    page.check("remove")
    page.click("Remove")
    page.lists(CARDS, [AWKWARD, "s6"])
    assert [(each.name, each.samples) for each in knows_three.gallery.people()] == [(AWKWARD, 1), ("s6", 5)]


def test_correcting_and_naming_visitors(page, server, knows_three):
    keep_visits(knows_three, (1, "s16"), (1, "s18"), (2, "s16"), (3, "s12"))
    wrong = max(each.track for each in knows_three.visitors.get(1).appearances)
    page.sign_in(server.url)
    page.click("Strangers", "stranger 1")
    page.find(f"[type=checkbox][value='{wrong}']").click()
    page.check("stranger")
    page.click("Split")
    page.lists(CARDS, ["stranger 3", "stranger 2", "stranger 4", "stranger 1"])
    page.check("strangers")
    page.click("stranger 2", "Merge", "stranger 1")
    page.lists(CARDS, ["stranger 3", "stranger 1", "stranger 4"])
    page.click("stranger 3", "Ignore")
    page.lists(CARDS, ["stranger 1", "stranger 4"])
    page.click("stranger 4", "Forget", "Forget")
    page.lists(CARDS, ["stranger 1"])
    page.click("stranger 1")
    page.type("Ada")
    page.click("Name")
    page.lists(CARDS, [])
    assert knows_three.faces(jpeg("s16"))[0].name == "Ada"
    assert [(each.number, each.ignored) for each in knows_three.visitors.all()] == [(3, True)]
    page.click("Ignored or motionless (1)", "stranger 3", "Stop ignoring")
    page.shows("No longer ignoring")


def test_naming_a_stranger_of_a_results_folder(page, knows_three, results):
    with served(knows_three.gallery.path, out=results) as server:
        page.sign_in(server.url)
        page.lists(CARDS, ["stranger 1", "stranger 2"])
        page.check("results")
        page.click("stranger 1")
        page.type("Ada")
        page.check("results-stranger")
        with Archive(results):
            page.click("Name")
            page.shows("in use by another run")
        page.click("Name")
        page.lists(CARDS, ["stranger 2"])
    assert knows_three.gallery.person("Ada")

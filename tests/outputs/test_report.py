import base64
import os
import subprocess
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from livefaces.outputs.kinds import REPORT
from livefaces.outputs.naming import Naming
from livefaces.outputs.report import write_report
from tests.browser import chromium
from tests.outputs.made_up import AWKWARD, BOX, make_video, photo, result

CROPS = np.tile(np.linspace(5, 45, 92).astype(np.uint8), (6, 112, 1))
BLUE = pytest.approx([255, 0, 0], abs=25)


@pytest.fixture(scope="module")
def browser(tmp_path_factory, program):
    with chromium(program, tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture(scope="module")
def video(tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("report")
    return make_video(program, folder / "<img src=x onerror=alert(1)> #50%?.mp4", picture_delay=0.5)


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report of some results. Unless `kept`, only people with a name have crops."""

    def show(*videos, kept=False, width=1300, **options):
        path = tmp_path / "report.html"
        write_report(path, videos, lambda who: CROPS if kept or who.sightings[0].name else CROPS[:0], **options)
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get(path.as_uri())
        return browser

    return show


@pytest.fixture
def page(show, video):
    spans = ("Ada", 0, 0.5), ("stranger 1", 0.6, 1), (AWKWARD, 2, 3.5), ("Poster", 0, 3.9, True)
    gone = result(video.with_name("gone.mp4"), ("Ada", 1, 1.5), error="gone.mp4: </script><i>cut short")
    return show(result(video, *spans), gone)


def find(page, selector):
    return page.find_elements("css selector", selector)


def texts(page, selector):
    return [element.text for element in find(page, selector)]


def wait_for(page, expression):
    return WebDriverWait(page, 20, 0.05).until(lambda _: page.execute_script(f"return {expression}"))


def decoded(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)


def cut_face(page):
    return decoded(wait_for(page, "document.querySelector('canvas.drawn')").screenshot_as_png)


def failure(page):
    """What the viewer says in the place of a picture."""
    text = wait_for(page, "document.querySelector('.failed')").text
    assert not any(each.is_displayed() for each in find(page, "#player, #photo"))
    assert page.execute_script("return player.paused")
    return text


def test_names_stay_text_and_posters_are_not_ranked(page):
    assert [texts(section, "h3") for section in find(page, "section")] == [[AWKWARD, "Ada"], ["stranger 1"], ["Poster"]]
    assert texts(page, ".error") == ["gone.mp4: </script><i>cut short"]
    assert find(page, "b, i, img:not([src^='data:'])") == []
    assert [image.get_property("naturalWidth") for image in find(page, "img")] == [92] * 12


@pytest.mark.parametrize("target", [".times button", ".bars"])
def test_a_click_plays_that_moment(page, target):
    page.execute_script("player.onplay = () => window.began = player.currentTime")
    find(page, target)[0].click()
    assert wait_for(page, "player.currentTime > 2.6 && window.began") == pytest.approx(2.5, abs=0.09)
    assert texts(page, "#caption")[0].startswith(AWKWARD)


def test_a_missing_video_is_explained(page):
    find(page, ".times button")[2].click()
    assert "cannot play" in failure(page)
    assert failure(page).endswith("at 0:01.")


def test_a_picture_that_would_play_black_is_explained(show, program, tmp_path):
    # No browser decodes MPEG-4 part 2, whereas some decode HEVC.
    page = show(result(make_video(program, tmp_path / "old.mp4", "-c:v", "mpeg4"), ("stranger 1", 2, 3)))
    find(page, ".times button")[0].click()
    assert "cannot show the picture" in failure(page)
    assert wait_for(page, "document.querySelector('.faces span')").text == "No preview"


class Uncached(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-store")  # a browser can seek in what it has cached
        super().end_headers()


def test_a_server_without_ranges_is_explained(show, program, tmp_path):
    page = show(result(make_video(program, tmp_path / "a.mp4", "-movflags", "faststart"), ("stranger 1", 2, 3)))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Uncached, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            page.get(f"http://127.0.0.1:{server.server_port}/report.html")
            assert wait_for(page, "document.querySelector('.faces span')").text == "No preview"
            find(page, ".times button")[0].click()
            assert "range requests" in failure(page)
        finally:
            server.shutdown()


def test_stored_faces_are_brightened(page):
    address = find(page, "img")[0].get_attribute("src")
    assert decoded(base64.b64decode(address.partition(",")[2])).mean() > 110 > 4 * CROPS.mean()


@pytest.mark.parametrize("shape", ["null", "scale=640:240,setsar=1/2"], ids=["square", "anamorphic"])
def test_a_face_that_is_not_stored_is_cut_from_its_clearest_frame_and_brightened(show, program, tmp_path, shape):
    x, y, w, h = BOX
    face = f"drawbox=c=black:t=fill,drawbox={x}:{y}:{w}:{h}:0x282828:fill:enable='eq(n,12)',{shape}"
    video = result(make_video(program, tmp_path / "a.mp4", "-vf", face), ("stranger 1", 1, 3))
    views = np.array([[time, 0, 0, 0, 0, 0, 0] for time in (0.2, 1.2, 2)])  # the first is outside the range
    picture = cut_face(show(replace(video, sightings=(replace(video.sightings[0], views=views),))))
    assert picture[20:65, 12:57] == pytest.approx(102, abs=12)


@pytest.mark.parametrize(("tag", "rotation"), [(1, 0), (6, 0), (1, 90)], ids=["upright", "tagged", "turned"])
def test_a_photo_is_shown_with_its_face_marked(show, tmp_path, tag, rotation):
    x, y, w, h = BOX
    upright, exif = Image.new("RGB", (400, 200), "white"), Image.Exif()
    upright.paste("blue", (x, y, x + w, y + h))
    exif[ExifTags.Base.Orientation] = tag
    upright.rotate(90 * (tag == 6) + rotation, expand=True).save(tmp_path / "<b> #1.jpg", exif=exif)
    page = show(photo(tmp_path / "<b> #1.jpg", "stranger 1", rotate=rotation))
    assert texts(page, "header p, .who p") == ["1 appearance in 1 photo", "1 photo"]
    assert cut_face(page)[42, 34] == BLUE
    find(page, ".photos button")[0].click()
    wait_for(page, "!photo.hidden")
    shown = cv2.resize(decoded(find(page, "#photo")[0].screenshot_as_png), upright.size)
    assert shown[y + h // 2, x + w // 2] == BLUE
    assert shown[y + h // 2, x - 2] == pytest.approx([51, 214, 255], abs=70)


def test_a_photo_that_the_browser_cannot_show_is_explained(show, tmp_path):
    Image.new("RGB", (200, 200)).save(tmp_path / "scan.ppm")
    page = show(photo(tmp_path / "scan.ppm", "stranger 1"))
    find(page, ".photos button")[0].click()
    assert "cannot show" in failure(page)


def test_thousands_of_photos_make_a_small_page_in_which_all_can_be_reached(show, video):
    photos = (photo(f"{number}.jpg", "Ada", f"stranger {number // 2 + 1}") for number in range(2000))
    page = show(*photos, result(video, ("Bea", 0, 3)), photo("bad.jpg", error="bad.jpg: damaged"))
    assert texts(page, "header p") == ["4001 appearances in 0:04 of 1 video and 2000 photos"]
    assert texts(page, ".known h3") == ["Ada", "Bea"]
    assert page.execute_script("return document.querySelectorAll('*').length") < 1000
    find(page, ".photos .more")[0].send_keys(Keys.ENTER)
    assert page.switch_to.active_element.text == "6.jpg"
    find(page, "#search")[0].send_keys("1000")
    assert texts(page, "h3, .photos button") == ["stranger 1000", "1998.jpg", "1999.jpg"]


def test_on_a_phone_every_time_is_reached_by_keyboard_and_never_under_the_viewer(show, video):
    page = show(result(video, *(("Ada", 30 * n, 30 * n + 9) for n in range(40)), end=1200), width=360)
    find(page, ".more")[0].send_keys(Keys.ENTER)
    find(page, ".times button")[0].send_keys(Keys.ENTER)
    wait_for(page, "!player.hidden")
    measure = "const at = document.activeElement, { top, bottom } = at.getBoundingClientRect();"
    measure += "return [at.textContent, bottom - top >= 44, top >= 0 && bottom <= viewer.getBoundingClientRect().top]"
    for number in range(1, 40):
        ActionChains(page, duration=0).send_keys(Keys.TAB).perform()
        minute, second = divmod(30 * number, 60)
        assert page.execute_script(measure) == [f"{minute}:{second:02}–{minute}:{second + 9:02}", True, True]
    assert page.execute_script("return scrollY > 0 && document.documentElement.scrollWidth <= innerWidth")
    ActionChains(page).send_keys(Keys.ESCAPE).perform()
    assert not find(page, "#viewer")[0].is_displayed()


def test_searching(page):
    (search,) = find(page, "#search")
    search.send_keys("ZOE")
    assert (texts(page, "h3"), texts(page, "#nobody")) == ([AWKWARD], [""])
    search.send_keys("<i>")
    assert (texts(page, "h3"), texts(page, "#nobody")) == ([], ["No name here contains “ZOE<i>”."])


@pytest.mark.parametrize("label", ["Ada", "stranger 1"])
def test_a_later_run_can_tell_whether_a_report_holds_names(tmp_path, label):
    write_report(path := tmp_path / "report.html", [photo("a.jpg", label)], lambda who: CROPS)
    REPORT.refuse_another(path)
    assert REPORT.holds_names(path) == (label == "Ada")


def test_an_empty_report_says_so(show):
    assert texts(show(result("a.mp4")), "body") == [
        "Who appears when\n0 appearances in 0:04 of 1 video\nNo face to show."
    ]


@pytest.mark.parametrize("folder", ["Zoë's  $HOME `id` <b>; *", os.fsdecode(b"caf\xe9\n'")], ids=ascii)
def test_the_commands_come_through_a_shell_as_they_were_given(show, program, video, folder):
    def printed(page):
        lines = (code.get_property("textContent") for code in find(page, "code"))
        return [os.fsdecode(subprocess.check_output([program("bash"), "-c", line])) for line in lines]

    naming = Naming(lambda number: ["printf", "%s|", folder, str(number)], ["printf", "again %s", folder])
    found = result(video, ("Ada", 0, 1), ("stranger 7", 0, 1), ("unclear", 0, 1))
    assert printed(show(found, naming=naming, kept=True)) == [f"again {folder}", f"{folder}|7|"]
    page = show(found, naming=naming)
    assert printed(page) == [f"again {folder}"]
    assert "run this first" in texts(page, ".advice")[0]

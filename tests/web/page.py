"""The page, used as a person uses it: by the words on its buttons."""

import os
from pathlib import Path

from selenium.common import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait

from tests.web.serving import TOKEN

SIZES = {"phone": (375, 740), "desktop": (1280, 800)}
# The dialog on top, or else the whole page.
FRONT = "([...document.querySelectorAll('dialog[open]')].pop() ?? document.body)"


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.resize("phone")

    def resize(self, size):
        self.size = size
        width, height = SIZES[size]
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def sign_in(self, url):
        self.browser.get(f"{url}/sign-in#{TOKEN}")
        self.until("document.querySelector('nav [aria-current]')")

    def until(self, expression, *arguments):
        return self._retried(lambda: self.browser.execute_script(f"return {expression}", *arguments), expression)

    def shows(self, text):
        return self.until("document.body?.innerText.includes(arguments[0])", text)

    def lists(self, selector, texts):
        """Waits until the visible elements of that kind have exactly these texts."""
        found = "[...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility())"
        return self.until(f"{found}.map(each => each.textContent).join() === arguments[1].join()", selector, texts)

    def find(self, selector):
        return self.until(f"{FRONT}.querySelector(arguments[0])", selector)

    def click(self, *texts):
        wanted = "each => each.checkVisibility() && (each.querySelector('strong') ?? each).textContent === arguments[0]"
        script = f"return [...{FRONT}.querySelectorAll('a, button:enabled, summary')].find({wanted})"
        for text in texts:
            self._retried(lambda text=text: (it := self.browser.execute_script(script, text)) and not it.click(), text)

    def type(self, text):
        (box := self.find("input")).clear()
        box.send_keys(text)

    def check(self, screen):
        """At each size, the pictures load and nothing sticks out sideways. SCREENSHOTS names a folder to save it in."""
        for size in sorted(SIZES, key=self.size.__eq__):  # the present one last, so that it stays
            self.resize(size)
            self.until("innerWidth === arguments[0]", SIZES[size][0])
            self.until("[...document.images].every(each => !each.checkVisibility() || each.naturalWidth)")
            self.until(f"[document.documentElement, {FRONT}].every(it => it.scrollWidth <= it.clientWidth)")
            if folder := os.environ.get("SCREENSHOTS"):
                self.browser.save_screenshot(Path(folder, f"{size}-{screen}.png"))

    def _retried(self, attempt, what):
        passing = ElementClickInterceptedException, StaleElementReferenceException
        return WebDriverWait(self.browser, 20, 0.02, passing).until(lambda _: attempt(), what)

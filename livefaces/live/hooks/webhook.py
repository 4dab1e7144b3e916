"""POST announcements, as JSON or as a sentence."""

import json
from base64 import b64encode
from contextlib import closing
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import quote

from livefaces.live.hooks.address import Address, why_unreachable
from livefaces.live.hooks.alerts import Chooser, Hook, as_hook
from livefaces.live.hooks.messages import hook_record, sentence, snapshot
from livefaces.live.hooks.outbox import Outbox, Report, Undelivered
from livefaces.live.visits import Announcement
from livefaces.media.certificates import authorities_context

ANSWER_SECONDS = 10.0
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class Webhook(Outbox):
    """Uses `http.client`, which follows no redirect and asks no proxy: names go only where the user said."""

    def __init__(self, hook: str | Hook, name: str, report: Report) -> None:
        super().__init__(name, report)
        self._hook = hook = as_hook(hook)
        self._chooser = Chooser(hook)
        self._address = address = Address.parse(hook.url, name, {"http": 80, "https": 443})
        self._connect = partial(HTTPSConnection, context=authorities_context()) if address.secure else HTTPConnection
        target = (address.path or "/") + (f"?{address.query}" if address.query else "")
        self._target = quote(target, safe="%/?:@!$&'()*+,;=")
        self._headers = {"User-Agent": "livefaces"}
        if address.user is not None:
            self._headers["Authorization"] = (
                "Basic " + b64encode(f"{address.user}:{address.password}".encode()).decode()
            )

    def announce(self, news: Announcement) -> None:
        if self._chooser.wants(news):
            self.put(partial(self._post, *self._message(news)))

    def _message(self, news: Announcement) -> tuple[bytes, dict[str, str]]:
        picture = snapshot(news) if self._hook.snapshot else None
        if not self._hook.sentence:
            more = {"snapshot": picture and b64encode(picture).decode()} if self._hook.snapshot else {}
            return json.dumps(hook_record(news) | more).encode(), {"Content-Type": "application/json"}
        text = sentence(news).encode()
        if not picture:
            return text, {"Content-Type": "text/plain; charset=utf-8"}
        # ntfy's form for an attachment. Encoded as in RFC 2047, no name can break out of its header.
        words = f"=?UTF-8?B?{b64encode(text).decode()}?="
        return picture, {"Content-Type": "image/jpeg", "Filename": "snapshot.jpg", "Message": words}

    def _post(self, body: bytes, headers: dict[str, str]) -> None:
        sent = False
        try:
            with closing(self._connect(self._address.host, self._address.port, timeout=ANSWER_SECONDS)) as connection:
                connection.request("POST", self._target, body, self._headers | headers)
                sent = True
                with connection.getresponse() as response:
                    status = response.status
        except (OSError, HTTPException) as error:
            if sent and isinstance(error, TimeoutError):  # it probably has the event, and would act on it twice
                raise Undelivered(f"gave no answer in {ANSWER_SECONDS:g} s", retry=False) from None
            raise Undelivered(why_unreachable(error), retry=True) from None
        if 300 <= status < 400:
            raise Undelivered("answered with a redirect, which is not followed. Give the final address", retry=False)
        if status >= 400:
            raise Undelivered(f"answered with status {status}", retry=status >= 500 or status in _PASSING)

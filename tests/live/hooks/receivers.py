"""A real webhook receiver and a real MQTT broker, on loopback."""

import getpass
import json
import socket
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.servers import free_port, http_server, wait_until


@contextmanager
def receiver(answer=lambda: 204, location="/elsewhere", certificate=None):
    """Gives its `host`, the `bodies` that came, JSON decoded, and their `requests`. `answer` gives each status."""
    bodies, requests = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append((self.path, self.headers))
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            bodies.append(json.loads(body) if self.headers["Content-Type"] == "application/json" else body)
            self.send_response(answer())
            self.send_header("Location", location)
            self.end_headers()

        do_GET = do_POST

    with http_server(Handler, certificate) as host:
        yield SimpleNamespace(host=host, bodies=bodies, requests=requests)


class Broker:
    """mosquitto. With a `password`, the user is "door". It keeps nothing over a restart."""

    def __init__(self, program, folder, password=None, more=""):
        self._mosquitto, self._settings, self._password = program("mosquitto"), folder / "mosquitto.conf", password
        self.port = free_port()
        self.host = f"127.0.0.1:{self.port}"
        login = "allow_anonymous true"
        if password:
            (passwords := folder / "passwords").touch(0o600)
            subprocess.run([program("mosquitto_passwd"), "-b", passwords, "door", password], check=True)
            login = f"password_file {passwords}"
        self._settings.write_text(f"user {getpass.getuser()}\n{login}\nlistener {self.port} 127.0.0.1\n{more}\n")

    def start(self):
        self.process = subprocess.Popen([self._mosquitto, "-c", self._settings], stderr=subprocess.DEVNULL)
        wait_until(self._listens)

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def subscribed(self):
        """A growing list of every message, the retained ones first, as (topic, text)."""
        messages, ready = [], []
        client = Client(CallbackAPIVersion.VERSION2)
        if self._password:
            client.username_pw_set("door", self._password)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: client.publish("ready", qos=1)  # comes back after all that is retained
        client.on_message = lambda _, __, message: (ready if message.topic == "ready" else messages).append(
            (message.topic, message.payload.decode(errors="replace"))
        )
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        try:
            wait_until(lambda: ready)
            yield messages
        finally:
            client.disconnect()

    def retained(self):
        with self.subscribed() as messages:
            return dict(messages)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

"""Real stream servers on loopback."""

import json
import signal
import socket
import ssl
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import ThreadingHTTPServer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)


def make_certificate(program, path, subject="camera.example", *options):
    """Writes a certificate that is self-signed, unless the options say otherwise. Its key is beside it, as .key."""
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={subject}".split()
    files = "-out", path, "-keyout", path.with_suffix(".key")
    subprocess.run([program("openssl"), *request, *files, *options], check=True, capture_output=True)
    return path


class RtspServer:
    """mediamtx, to which ffmpeg sends a clip round and round. Use it as a context manager, and read `url`.

    The clip is sent as it is, so it should be H.264 with frequent keyframes. With a `password`, the user is "viewer",
    and `url` holds the password unescaped, as people type it (mediamtx takes no colon in it).
    `program` is the fixture of that name. With a `certificate`, `secure_urls` has an address for rtsps and for rtmps.
    """

    def __init__(self, program, clip, folder, password=None, certificate=None):
        self._mediamtx, self._ffmpeg, self._clip = program("mediamtx"), program("ffmpeg"), clip
        self.host = f"127.0.0.1:{free_port()}"
        self.url = f"rtsp://viewer:{password}@{self.host}/door" if password else f"rtsp://{self.host}/door"
        # mediamtx allows few characters in a plain password, and any in a hashed one.
        login = {"user": "any"}
        if password:
            login = {"user": "viewer", "pass": "sha256:" + b64encode(sha256(password.encode()).digest()).decode()}
        settings = {
            **dict.fromkeys(["api", "metrics", "pprof", "playback", "rtmp", "hls", "webrtc", "srt"], False),
            "rtspAddress": self.host,
            "rtspTransports": ["tcp"],
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {**login, "permissions": [{"action": "read"}]},
            ],
            "paths": {"door": {}},
        }
        if certificate:
            self.secure_urls, settings["rtmp"], settings["rtmpAddress"] = {}, True, f"127.0.0.1:{free_port()}"
            for kind in "rtsp", "rtmp":
                host, key = f"127.0.0.1:{free_port()}", certificate.with_suffix(".key")
                settings |= {f"{kind}Encryption": "optional", f"{kind}sAddress": host}
                settings |= {f"{kind}ServerCert": str(certificate), f"{kind}ServerKey": str(key)}
                self.secure_urls[f"{kind}s"] = f"{kind}s://{host}/door"
        stem = f"mediamtx-{self.host.partition(':')[2]}"
        self._settings, self._log = folder / f"{stem}.yml", folder / f"{stem}.log"
        self._settings.write_text(json.dumps(settings))
        self.processes = []

    def start(self):
        """Returns once the stream can be read."""
        self._launch("listener opened", self._mediamtx, self._settings)
        sending = ["-an", "-c:v", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", f"rtsp://{self.host}/door"]
        self._launch(
            "is publishing", self._ffmpeg, "-v", "error", "-re", "-stream_loop", -1, "-i", self._clip, *sending
        )

    def stop(self):
        while self.processes:
            process = self.processes.pop(0)
            process.kill()
            process.wait()
        self._log.unlink(missing_ok=True)

    def freeze(self):
        """Its connections stay open, and say nothing."""
        for process in self.processes:
            process.send_signal(signal.SIGSTOP)

    def thaw(self):
        """After more than 10 s frozen, mediamtx drops its sender: stop and start it instead."""
        for process in self.processes:
            process.send_signal(signal.SIGCONT)

    def _launch(self, ready, *command):
        with self._log.open("a") as log:
            process = subprocess.Popen([*map(str, command)], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.processes.append(process)
        wait_until(lambda: ready in self._log.read_text() or process.poll() is not None)
        assert process.poll() is None, self._log.read_text()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()


@contextmanager
def http_server(handler, certificate=None):
    """Serves with an `http.server` handler class, and gives the host and port."""

    class Quiet(handler):
        def handle(self):
            with suppress(ConnectionError, ssl.SSLError):
                super().handle()

        def log_message(self, *message):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Quiet) as server:
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()

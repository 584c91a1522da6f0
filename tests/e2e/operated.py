"""A server as its operator sees it: by its log, its probes and its metrics."""

import os
import signal
import subprocess

from harness import PATIENCE_S, ROOT, Server, eventually
from transports import http_request, open_stream


class Operated(Server):
    def __init__(self, folder, *flags, **variables):
        self.log_file = folder / "log"
        with open(self.log_file, "w") as log:
            super().__init__(*flags, stderr=log, env={**os.environ, **variables})

    def log(self):
        return self.log_file.read_text(encoding="utf-8")

    def signal(self, number, words):
        """Sends a signal, waits for those words to be logged, and returns what is new in the log."""
        start = len(self.log())
        self.process.send_signal(number)
        eventually(lambda: words in self.log()[start:])
        return self.log()[start:]

    def reload(self, words):
        return self.signal(signal.SIGHUP, words)

    def has_ended_well(self):
        return self.process.wait(PATIENCE_S) == 0


def get(server, path, port="http", tls=None, **headers):
    """The status and the body."""
    with open_stream(server.ports[port], tls) as stream:
        status, reader = http_request(stream, path, headers)
        return status, reader.read().decode()


def scrape(server, **how):
    """Each series' value, by its name and labels, less `hitd_`."""
    status, text = get(server, "/metrics", **how)
    lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert status == 200 and all(name.startswith("hitd_") for name, _ in lines)
    return {name.removeprefix("hitd_"): float(value) for name, value in lines}


def promtool(*arguments, **popen):
    done = subprocess.run([ROOT / "build/tools/promtool", *arguments], capture_output=True, text=True, **popen)
    assert done.returncode == 0, done.stdout + done.stderr

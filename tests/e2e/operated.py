"""A server as its operator sees it: by how it starts, its log, its probes and its metrics."""

import os
import re
import signal
import subprocess

from harness import PATIENCE_S, ROOT, Server, eventually, program
from transports import http_request, open_stream

FREE_PORTS = ["--tcp-port=0", "--udp-port=0", "--http-port=0"]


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


def run(*flags, **popen):
    command = [program("hitd"), *FREE_PORTS, *map(str, flags)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, **popen)


def complaint(*flags, **popen):
    ended = run(*flags, **popen)
    assert ended.returncode in (1, 2) and ended.stdout == ""
    assert re.fullmatch("hitd: .*\n", ended.stderr), ended.stderr
    return ended.stderr


def start_with(*flags, **variables):
    """The ready line, or else the complaint."""
    ports = {f"HITD_{kind}_PORT": "0" for kind in ("TCP", "UDP", "HTTP")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([program("hitd"), *flags], env={**os.environ, **ports, **variables}, **pipes) as process:
        ready = process.stdout.readline()
        process.terminate()
        return ready or process.stderr.read()


def make_certificate(folder, name, kind="ec -pkeyopt ec_paramgen_curve:P-256"):
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", *kind.split(), "-nodes",
                    "-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate,
                    "-keyout", key], check=True, capture_output=True)
    return certificate, key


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

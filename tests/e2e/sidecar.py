"""A stand-in for Agones's sidecar, with the cluster behind it, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import eventually

READY, HEALTH, SHUTDOWN, STATE = "POST /ready", "POST /health", "POST /shutdown", "GET /gameserver"
LOWER, LABEL = "PATCH /v1beta1/counters/worlds", "PUT /metadata/label"
LOST = object()  # the call is carried out, and its answer never comes


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(f"{self.command} {self.path}", json.loads(body) if body else None)
        if isinstance(answer, bytes):
            self.wfile.write(answer)
        elif answer is not LOST:
            self.send_response(answer[0])
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode())

    do_GET = do_POST = do_PUT = do_PATCH = serve

    def log_message(self, *_):
        pass


class Sidecar(ThreadingHTTPServer):
    """It holds its port from the start, and refuses connections until it is opened."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.state, self.count, self.capacity, self.labels = "Scheduled", 0, 50, {}
        self.has_counter = self.shows_counter = True
        self.calls = []
        self.mishaps = {}  # for a call, a function that runs once, first, and may give the answer
        self.thread = threading.Thread(target=self.serve_forever, args=[0.05])

    def open(self):
        self.server_activate()
        self.thread.start()

    def __exit__(self, *_):
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The server may hang up first."""

    def allocate(self, places=1):
        self.count += places * self.has_counter
        self.state = "Allocated"

    def wait_for(self, call, times=1):
        eventually(lambda: self.calls.count(call) >= times)

    def wait_for_looks(self):
        """Until the server has acted on a state that it read from now on."""
        self.wait_for(STATE, self.calls.count(STATE) + 2)

    def answer(self, call, body):
        mishap = self.mishaps.pop(call, lambda: None)()
        answer = self.carry_out(call, body) if mishap in (None, LOST) else mishap
        self.calls.append(call)
        return mishap or answer

    def counter(self):
        return {"count": str(self.count), "capacity": str(self.capacity)}

    def carry_out(self, call, body):
        if call == STATE:
            counters = {"counters": {"worlds": self.counter()}} if self.has_counter and self.shows_counter else {}
            return 200, {"object_meta": {"labels": self.labels}, "status": {"state": self.state, **counters}}
        if body is None:
            return 400, {"code": 3, "message": "no body"}
        if call == LOWER:
            count = self.count + int(body["countDiff"])
            if not self.has_counter or not 0 <= count <= self.capacity:
                return 500, {"code": 2, "message": "out of range" if self.has_counter else "counter not found"}
            self.count = count
            return 200, {"name": "worlds", **self.counter()}
        if call == LABEL:
            self.labels["agones.dev/sdk-" + body["key"]] = body["value"]
        elif call in (READY, SHUTDOWN):
            self.state = "Ready" if call == READY else "Shutdown"
        elif call != HEALTH:
            return 404, {"code": 5, "message": "Not Found"}
        return 200, {}

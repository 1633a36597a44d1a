"""A loopback server that stands in for every source."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    """A route is a body, a status, a function of the handler, or a list of those, one a request."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        route = self.path.lstrip("/")
        self.server.requests.append(route)
        self.server.times.append(time.monotonic())
        answer = self.server.routes.get(route, 404)
        if isinstance(answer, list):
            answer = answer.pop(0)
        self.close_connection = True
        if callable(answer):
            answer(self)
        elif isinstance(answer, int):
            self.send(b"<html>No</html>", answer)
        else:
            self.send(answer)

    def send(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} if headers is None else headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Every address leads here, and the cache is empty."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.routes, running.requests, running.times = {}, [], []
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MUDPATH_MIRROR", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setenv("MUDPATH_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield running
        running.shutdown()


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from lmbench.data import Reading, load_dataset


@pytest.fixture
def load_text():
    """Load a file with this content; keyword arguments become its entry in datasets.yaml."""

    def load(content, name="table.csv", target=None, **keys):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        if not keys:
            return load_dataset(name, Reading(target))
        import yaml

        Path("datasets.yaml").write_text(yaml.safe_dump({"mine": {"file": name, **keys}}))
        return load_dataset("mine", Reading(target))

    return load


class Server(ThreadingHTTPServer):
    """Serves `pages` on loopback: path -> bytes, (status, bytes), or None for silence."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests, self.stopped = {}, [], threading.Event()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.split("?")[0]
        self.server.requests.append(path)
        page = self.server.pages.get(path, (404, b"<html><body>Not found</body></html>"))
        if page is None:
            self.server.stopped.wait()
            return
        status, body = page if isinstance(page, tuple) else (200, page)
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=UTF-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    running = Server()
    threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
    yield running
    running.stop()

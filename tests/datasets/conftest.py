import http.server
import socket
import threading
import types

import platformdirs
import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty data folder, with the user's cache moved beside it."""
    monkeypatch.setenv("MUSEVIZ_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda project: tmp_path / "cache")
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def server():
    """A local server of `files`, which breaks off those in `broken`. `closed` is an address that refuses."""
    site = types.SimpleNamespace(files={}, broken=set(), asked=[])

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:]
            site.asked.append(name)
            if name not in site.files:
                return self.send_error(404)
            content = site.files[name]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return self.wfile.write(content[: len(content) // 2] if name in site.broken else content)

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd, socket.socket() as unused:
        httpd.handle_error = lambda *args: None  # A client may hang up early.
        unused.bind(("127.0.0.1", 0))
        site.url = f"http://127.0.0.1:{httpd.server_port}/"
        site.closed = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        httpd.shutdown()


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")

import contextlib
import http.server
import shutil
import socket
import ssl
import subprocess
import threading
import time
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


@contextlib.contextmanager
def serving(tls=None):
    """A local server of `files`, which breaks off those in `broken`. `closed` is an address that refuses.

    A name's `refusals` are the statuses of its first replies. Those in `encoded` are said to be gzipped.
    """
    site = types.SimpleNamespace(files={}, broken=set(), asked=[], refusals={}, encoded=set(), lag=0)

    class Handler(http.server.BaseHTTPRequestHandler):
        def setup(self):
            if tls:
                time.sleep(site.lag)
                self.request = tls.wrap_socket(self.request, server_side=True)
            super().setup()

        def do_GET(self):
            name = self.path[1:]
            site.asked.append(name)
            if name not in site.files:
                return self.send_error(404)
            if site.refusals.get(name):
                return self.send_error(site.refusals[name].pop(0))
            content = site.files[name]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            if name in site.encoded:
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            return self.wfile.write(content[: len(content) // 2] if name in site.broken else content)

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd, socket.socket() as unused:
        httpd.handle_error = lambda *args: None  # A client may hang up early.
        unused.bind(("127.0.0.1", 0))
        site.url = f"{'https' if tls else 'http'}://127.0.0.1:{httpd.server_port}/"
        site.closed = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        httpd.shutdown()


@pytest.fixture
def server():
    with serving() as site:
        yield site


@pytest.fixture
def secure_server(tmp_path):
    """The same over TLS, with a `certificate` that nobody trusts."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl, to make a certificate")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    with serving(tls) as site:
        site.certificate = str(certificate)
        yield site


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def stop():
    """Set after a while, so that a fault cannot hang the tests."""
    timer = threading.Timer(20, (event := threading.Event()).set)
    timer.start()
    yield event
    timer.cancel()
    event.set()


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "log.csv").touch()
    return path

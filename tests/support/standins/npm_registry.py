"""An npm registry on loopback, whose packages each export their own version."""

import json
import tarfile
import threading
from base64 import b64encode
from contextlib import contextmanager
from hashlib import sha512
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.standins.sites import tarball

VERSIONS = ("1.0.0", "2.0.0")


def _package(name, version):
    about = json.dumps({"name": name, "version": version})
    return tarball("package", {"package.json": about, "index.js": f"exports.version = {version!r};\n"})


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.asked, self.down = f"http://127.0.0.1:{self.server_port}", [], False
        self.files = {}
        for name in ("dep", "extra"):
            self.files |= {f"/{name}/-/{name}-{v}.tgz": _package(name, v) for v in VERSIONS}
            versions = {v: {"name": name, "version": v, "dist": self.dist(name, v)} for v in VERSIONS}
            listing = {"name": name, "versions": versions, "dist-tags": {"latest": VERSIONS[-1]}}
            self.files[f"/{name}"] = json.dumps(listing).encode()

    def publish(self, archive):
        """Add a real package that has no dependencies."""
        with tarfile.open(archive) as opened:
            top = opened.next().name.partition("/")[0]
            about = json.load(opened.extractfile(f"{top}/package.json"))
        name, version = about["name"], about["version"]
        self.files[f"/{name}/-/{name}-{version}.tgz"] = archive.read_bytes()
        versions = {version: about | {"dist": self.dist(name, version)}}
        listing = {"name": name, "versions": versions, "dist-tags": {"latest": version}}
        self.files[f"/{name.replace('/', '%2f')}"] = json.dumps(listing).encode()

    def dist(self, name, version):
        path = f"/{name}/-/{name}-{version}.tgz"
        hashed = b64encode(sha512(self.files[path]).digest()).decode()
        return {"tarball": self.url + path, "integrity": f"sha512-{hashed}"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = None if self.server.down else self.server.files.get(self.path)
        self.send_response(503 if self.server.down else 200 if body else 404)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch):
    with Registry() as registry:
        threading.Thread(target=registry.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("npm_config_registry", registry.url)
        try:
            yield registry
        finally:
            registry.shutdown()

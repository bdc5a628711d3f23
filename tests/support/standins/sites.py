"""Web servers on the host's loopback, for set-up to reach or be refused."""

import io
import json
import ssl
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.tools import need


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.requests.append((self.command, self.path, self.headers, body))
        page = self.server.pages.get(self.path, 404)
        status, content = (page, b"") if isinstance(page, int) else (200, page)
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_POST = do_CONNECT = answer

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.requests, self.connections = {}, [], 0
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def use_tls(self, folder):
        """As `localhost`. Gives its certificate."""
        folder.mkdir()
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        files = ["-keyout", key, "-out", certificate, "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run(
            [need("openssl", "openssl"), *options.split(), *files], check=True, capture_output=True
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.address = f"localhost:{self.server_port}"
        self.url = f"https://{self.address}"
        return certificate

    def publish_npm(self, name, scripts, files):
        about = {"name": name, "version": "1.0.0", "scripts": scripts}
        self.pages["/package.tgz"] = tarball("package", {"package.json": json.dumps(about), **files})
        version = about | {"dist": {"tarball": f"{self.url}/package.tgz"}}
        listing = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
        self.pages[f"/{name.replace('/', '%2f')}"] = json.dumps(listing).encode()


@contextmanager
def serving(site):
    thread = threading.Thread(target=site.serve_forever, args=[0.01])
    thread.start()
    try:
        yield site
    finally:
        site.shutdown()
        thread.join()
        site.socket.close()


def tarball(top, files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()

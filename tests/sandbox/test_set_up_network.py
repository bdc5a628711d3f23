"""Set-up reaches the package indexes and `setup_hosts`, and nothing else. Every host here is on loopback."""

import hashlib
import json
import random
import shlex
import socket
from base64 import b64encode
from contextlib import ExitStack

import pytest

from agents.base import Failure, Unavailable
from bot.sandbox import indexes
from bot.sandbox.allowlist import Address, Allowlist
from bot.sandbox.backends import choose_backend
from bot.sandbox.base import Sandbox
from bot.sandbox.proxy import Proxy
from bot.settings import Limits
from tests.support.packages import wheel
from tests.support.repos import repository
from tests.support.standins.sites import Site, serving, tarball
from tests.support.tools import need

# Tries the address directly, and then through the proxy. It fails unless one of them answers.
POSTINSTALL = """
const get = (options) => new Promise((done) => require("http")
    .get(options, (response) => done(response.resume().statusCode == 200)).on("error", () => done(false)));
const proxy = new URL(process.env.HTTP_PROXY);
Promise.all([get("ADDRESS"), get({host: proxy.hostname, port: proxy.port, path: "ADDRESS"})])
    .then((answered) => process.exit(answered.includes(true) ? 0 : 1));
"""
BUILD = """
import urllib.request, zipfile

def build_wheel(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/built-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("built.py", urllib.request.urlopen("ADDRESS").read())
        wheel.writestr("built-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: built\\nVersion: 1\\n")
        wheel.writestr("built-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("built-1.dist-info/RECORD", "")
    return "built-1-py3-none-any.whl"
"""
PRELUDE = """
import os, socket, ssl, urllib.request, urllib.error

def get(url, **options):
    try:
        return urllib.request.urlopen(url, **options).read()
    except urllib.error.HTTPError as error:
        return error.code

def proxied(request):
    link = socket.create_connection(("127.0.0.1", int(os.environ["HTTP_PROXY"].rpartition(":")[2])))
    link.sendall(request.encode())
    return link
"""


@pytest.fixture(autouse=True)
def no_indexes(tmp_path, monkeypatch):
    """Whatever this machine has configured, no test leaves it."""
    (config := tmp_path / "pip.conf").write_text("[install]\nextra-index-url =\nconstraint =\nfind-links =\n")
    for name in ("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_CONSTRAINT", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(config))
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "none").as_uri())
    monkeypatch.setenv("npm_config_registry", "http://registry.invalid")
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("GOSUMDB", "off")


@pytest.fixture
def site():
    with ExitStack() as stack:

        def start(pages=(), tls_in=None):
            made = Site()
            made.pages.update(pages)
            made.certificate = tls_in and made.use_tls(tls_in)
            return stack.enter_context(serving(made))

        yield start


@pytest.fixture
def python(sandbox, home):
    """Runs a script as set-up, with only these addresses allowed. Gives its lines and the proxy."""

    def run(script, *allowed, seconds=60):
        proxy = Proxy(Allowlist({Address.of(f"//{address}") for address in allowed}))
        with proxy.serving() as tunnel:
            box = Sandbox(
                choose_backend(sandbox, home),
                home,
                Limits(command_seconds=seconds),
                lambda: True,
                tunnel=tunnel,
            )
            ended = box.run('python3 -c "$1"', PRELUDE + script)
        return [*ended.out.decode().splitlines(), *filter(None, [ended.stopped])], proxy

    return run


def test_a_dependencys_postinstall_is_refused_until_its_host_is_named(
    project, site, sandbox, home, tmp_path, monkeypatch
):
    need("npm", "npm")
    registry, other = site(), site({"/binary": b"1"})
    script = POSTINSTALL.replace("ADDRESS", f"{other.url}/binary")
    registry.publish_npm("@acme/native", {"postinstall": "node fetch.js"}, {"fetch.js": script})
    (npmrc := tmp_path / "npmrc").write_text(f"@acme:registry={registry.url}\n")
    monkeypatch.setenv("npm_config_userconfig", str(npmrc))
    repo, base = project({"package.json": json.dumps({"dependencies": {"@acme/native": "1"}})})
    with pytest.raises(
        Failure, match=rf'tried to reach {other.address}.*`setup_hosts`.*\["{other.address}"]'
    ):
        repo.checkout(base, base.commit).__enter__()
    assert other.connections == 0
    repo = repository(tmp_path / "project0", home, sandbox=sandbox, setup_hosts=[other.address])
    with repo.checkout(base, base.commit) as checkout:
        assert len(other.requests) == 2
        assert checkout.run("HTTP_PROXY=http://127.0.0.1 node node_modules/@acme/native/fetch.js").code == 1
    assert len(other.requests) == 2


@pytest.mark.long
def test_a_pip_build_and_an_indexs_other_host_are_refused_until_named(
    open_checkout, site, tmp_path, monkeypatch
):
    other = site({"/source": b"WHO = 'fetched'"})
    backend = '[build-system]\nrequires = []\nbuild-backend = "build"\nbackend-path = ["."]\n'
    sources = {"pyproject.toml": backend, "build.py": BUILD.replace("ADDRESS", f"{other.url}/source")}
    files = site({"/built-1.tar.gz": tarball("built-1", sources)})
    link = f'<!DOCTYPE html><a href="{files.url}/built-1.tar.gz">built</a>'
    index = site({"/simple/built/": link.encode()}, tls_in=tmp_path / "tls")
    wheel(tmp_path / "wheels", "pytest", {})
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/simple")
    for name in ("PIP_CERT", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(name, str(index.certificate))
    needs = {"requirements.txt": "built\n"}
    for refused, named in ((files, []), (other, [files.address])):
        with pytest.raises(Failure, match=f"tried to reach {refused.address}, which"):
            open_checkout(needs, setup_hosts=named)
        assert refused.connections == 0
    checkout = open_checkout(needs, setup_hosts=[files.address, other.address])
    assert checkout.run("python -c 'import built; print(built.WHO)'").output == "fetched\n"


def test_a_host_is_allowed_by_its_name_and_port_and_no_request_smuggles_another(python, site):
    index, other = site({"/a?b": b"page"}), site({"/": b"private"})
    second = f"GET {other.url}/ HTTP/1.1\\r\\nHost: {other.address}\\r\\n\\r\\n"
    lines, proxy = python(
        f"""
print(get("{index.url}/a?b", data=b"posted"), get("{other.url}/"), get("http://localhost:{index.server_port}/"))
for request in (
    "CONNECT {other.address} HTTP/1.0\\r\\n\\r\\n",
    "GET http://{index.address}@{other.address}/ HTTP/1.0\\r\\n\\r\\n",
    "GET / HTTP/1.1\\r\\nHost: {other.address}\\r\\n\\r\\n",
    "GET {index.url}/a?b HTTP/1.1\\r\\nHost: intranet\\r\\n\\r\\n{second}",
    "CONNECT <b>@here:x HTTP/1.0\\r\\n\\r\\n",
    "\\0\\r\\n\\r\\n",
):
    print(proxied(request).makefile().read()[9:12])
print(socket.socket().connect_ex(("127.0.0.1", {other.server_port})) != 0)
""",
        index.address,
    )
    assert lines == ["b'page' 403 403", "403", "403", "400", "200", "", "", "True"]
    assert [(method, headers["Host"], body) for method, _, headers, body in index.requests] == [
        ("POST", index.address, b"posted"),
        ("GET", index.address, b""),
    ]
    assert (other.connections, proxy.refused) == (0, [other.address, f"localhost:{index.server_port}"])


def test_tls_goes_through_but_not_to_another_site_at_the_same_address(python, site, tmp_path):
    index = site({"/": b"page"}, tls_in=tmp_path / "tls")
    lines, proxy = python(
        f"""
context = ssl.create_default_context(cadata={index.certificate.read_text()!r})
print(get("{index.url}/", context=context))
context.check_hostname = False
link = proxied("CONNECT {index.address} HTTP/1.0\\r\\n\\r\\n")
link.recv(100)
try:
    context.wrap_socket(link, server_hostname="neighbour.test")
except OSError:
    print("closed")
""",
        index.address,
    )
    assert (lines, proxy.refused) == (["b'page'", "closed"], [f"neighbour.test:{index.server_port}"])


def test_many_downloads_arrive_whole_while_one_is_left_unread(python, site):
    data = random.Random(1).randbytes(2_000_000)
    index = site({"/": data})
    lines, _ = python(
        f"""
import hashlib, concurrent.futures
unread = proxied("GET {index.url}/ HTTP/1.0\\r\\n\\r\\n")
proxied("GET {index.url}/ HTTP/1.0\\r\\n\\r\\n").close()
pages = concurrent.futures.ThreadPoolExecutor(20).map(get, ["{index.url}/"] * 20)
print(*{{hashlib.sha256(page).hexdigest() for page in pages}})
""",
        index.address,
    )
    assert lines == [hashlib.sha256(data).hexdigest()]


def test_a_command_that_waits_on_a_silent_host_is_stopped_and_its_connection_closed(python, sandbox):
    seconds = 2 if sandbox.backend == "bubblewrap" else 10
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        lines, _ = python(f'get("http://{address}/")', address, seconds=seconds)
        silent.settimeout(10)
        with silent.accept()[0] as connection, connection.makefile() as received:
            assert received.read().startswith("GET / ")
    assert lines == [f"it ran for over {seconds} s"]


def test_the_hosts_own_proxy_gets_its_login_and_only_what_is_allowed(python, site, monkeypatch):
    upstream, local = site({"http://index.test/a": b"page", "index.test:443": 407}), site({"/": b"local"})
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"me:p%40ss@{upstream.address}")
    lines, proxy = python(
        f"""
print(get("http://index.test/a"), get("http://other.test/"), get("{local.url}/"), "me:" in str(os.environ))
print(proxied("CONNECT index.test:443 HTTP/1.0\\r\\n\\r\\n").recv(12))
""",
        *("index.test:80", "index.test:443", local.address),
    )
    assert lines == ["b'page' 403 b'local' False", "b'HTTP/1.1 502'"]
    login = f"Basic {b64encode(b'me:p@ss').decode()}"
    assert [(path, headers["Proxy-Authorization"]) for _, path, headers, _ in upstream.requests] == [
        ("http://index.test/a", login),
        ("index.test:443", login),
    ]
    assert (list(proxy.faults), proxy.down) == (["This machine's proxy answered 407 for index.test."], {})


def test_a_tunnel_goes_through_the_hosts_own_proxy(python, site, monkeypatch):
    """Once it has answered CONNECT, the same server plays the far end."""
    upstream = site({"index.test:443": 200, "/inside": b"page"})
    monkeypatch.setenv("HTTPS_PROXY", upstream.url)
    script = r"""
link = proxied("CONNECT index.test:443 HTTP/1.0\r\n\r\nGET /inside HTTP/1.0\r\n\r\n")
print(link.makefile().read()[-4:])
"""
    assert python(script, "index.test:443")[0] == ["page"]


def fetching(url):
    code = f"import urllib.request as r; r.urlopen({url!r})"
    return [f"python3 -c {shlex.quote(code)}"]


@pytest.mark.parametrize("answer", [None, 503, 404])
def test_an_index_that_is_down_is_a_passing_fault_and_a_missing_package_is_not(open_checkout, site, answer):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = site({"/": answer}).address if answer else f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(Failure) as raised:
            open_checkout(setup=fetching(f"http://{address}/"), setup_hosts=[address])
    if answer == 404:
        assert not isinstance(raised.value, Unavailable) and "setup_hosts" not in str(raised.value)
    else:
        assert (raised.type, str(raised.value)) == (Unavailable, f"Set-up could not reach {address}.")


@pytest.mark.long
@pytest.mark.parametrize("status", [502, 503, 429, 404])
@pytest.mark.parametrize("program", ["pip", "npm", "go"])
def test_each_installer_tells_an_outage_behind_tls_from_a_missing_package(
    open_checkout, site, sandbox, tmp_path, monkeypatch, program, status
):
    if program != "pip" and open_checkout().run(f"command -v {program}").code:
        pytest.skip(f"needs {program} in the sandbox")
    pages = ("/needed/", "/needed", "/example.com/needed/@v/v1.0.0.mod")
    index = site(dict.fromkeys(pages, status), tls_in=tmp_path / "tls")
    for name in ("PIP_INDEX_URL", "npm_config_registry", "GOPROXY"):
        monkeypatch.setenv(name, index.url)
    for name in ("PIP_CERT", "REQUESTS_CA_BUNDLE", "npm_config_cafile", "SSL_CERT_FILE"):
        monkeypatch.setenv(name, str(index.certificate))
    files, line = {
        "pip": ({"requirements.txt": ""}, "pip install --quiet --retries 1 needed"),
        "npm": ({"package.json": "{}"}, "npm install --fetch-retries 0 needed"),
        "go": ({"go.mod": "module m\ngo 1.19\nrequire example.com/needed v1.0.0\n"}, "go mod download"),
    }[program]
    with pytest.raises(Failure) as raised:
        open_checkout(files, setup=[line])
    assert index.requests and (raised.type is Unavailable) == (status != 404), raised.value


def test_a_program_that_ignores_the_proxy_is_told_so_and_its_output_is_masked(open_checkout, site):
    other, token = site(), "ghp_" + "a1" * 18
    with pytest.raises(Failure, match="only through the proxy") as raised:
        open_checkout(setup=[f"echo {token}; : >/dev/tcp/127.0.0.1/{other.server_port}"])
    assert other.connections == 0 and token not in str(raised.value)


PYPI = "pypi.org files.pythonhosted.org pypi.python.org"
NPM = "registry.npmjs.org registry.yarnpkg.com"
GO = "proxy.golang.org storage.googleapis.com sum.golang.org"
CRATES = "index.crates.io static.crates.io"
PRIVATE = {"PIP_NO_INDEX": "1", "npm_config_registry": "file:///npm", "GOPROXY": "off", "GOSUMDB": "off"}
PRIVATE |= {"CARGO_MIRROR": "directory /crates"}


@pytest.mark.parametrize(
    ("settings", "hosts", "expected"),
    [
        ({}, [], f"{PYPI} {NPM} {GO} {CRATES}"),
        (
            {"GOPROXY": "https://proxy.golang.org,direct", "PIP_NO_INDEX": "false"},
            [],
            f"{PYPI} {NPM} {GO} {CRATES}",
        ),
        ({"PIP_INDEX_URL": "https://Mirror.test:8443/simple"}, [], f"mirror.test:8443 {NPM} {GO} {CRATES}"),
        ({"PIP_EXTRA_INDEX_URL": "https://a.test/s\nfile:///b"}, [], f"a.test {PYPI} {NPM} {GO} {CRATES}"),
        (PRIVATE, [], ""),
        (PRIVATE | {"CARGO_MIRROR": "registry sparse+https://d.test/index/"}, [], "d.test"),
        (PRIVATE | {"PIP_FIND_LINKS": "/w http://a.test/w https://b.test:x"}, [], "a.test:80 a.test"),
        (PRIVATE | {"npm_config_@acme:registry": "http://[::1]:4873/"}, [], "[::1]:4873"),
        (PRIVATE | {"GOPROXY": "a.test|http://b.test:3000,direct"}, [], "a.test b.test:3000"),
        (PRIVATE | {"GOSUMDB": "sum.test+a1+AB/c https://c.test/sum"}, [], "c.test"),
        (PRIVATE, ["a.test", "b.test:8080"], "a.test:80 a.test b.test:8080"),
    ],
)
def test_a_configured_index_replaces_the_public_one(settings, hosts, expected):
    assert Allowlist.of(settings, hosts).addresses == {
        Address.of(f"https://{host}") for host in expected.split()
    }


def test_pips_own_proxy_serves_its_indexes_and_no_proxy_is_obeyed(monkeypatch):
    monkeypatch.setenv("PIP_PROXY", "http://pip.test:1")
    monkeypatch.setenv("HTTPS_PROXY", "all.test:2")
    monkeypatch.setenv("NO_PROXY", ".inside.test,192.0.2.0/24")
    allowed = Allowlist.of({}, [])
    hosts = ("pypi.org", "registry.npmjs.org", "npm.inside.test", "192.0.2.7", "localhost")
    proxies = [allowed.proxy_for(Address(host, 443), "https") for host in hosts]
    assert proxies == ["http://pip.test:1", "http://all.test:2", None, None, None]


@pytest.mark.parametrize(
    ("path", "passed"),
    [
        ("q7Xk2LmZp9Rt4VbN/acme/simple/", "token-removed/acme/simple/"),
        ("F/acme/auth/0b1c2d3e-1111-2222-3333-444455556666/npm", "F/acme/auth/token-removed/npm"),
        ("a1b2c3d4" * 4, "token-removed"),
        ("api/pypi/AcmePython3Packages/simple", None),
        ("repository/python-3-11-releases-2026/simple", None),
    ],
)
def test_a_token_in_an_indexs_path_is_not_passed_on(monkeypatch, tmp_path, path, passed):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PIP_INDEX_URL", f"https://index.test/{path}")
    assert indexes.settings()["PIP_INDEX_URL"] == f"https://index.test/{passed or path}"


def test_the_variables_count_where_the_host_has_no_npm_or_go(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("npm_config_registry", "https://me:canary@npm.test/")
    found = indexes.settings()
    assert (found["npm_config_registry"], found["GOPROXY"]) == ("https://npm.test/", "off")

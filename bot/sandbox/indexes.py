"""The host's package indexes and certificate authorities, without their credentials."""

import configparser
import json
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from bot.sandbox.host_programs import output_of

PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
NO_TOKEN = "token-removed"

_INHERITED = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_PIP = ("index-url", "extra-index-url", "no-index", "find-links", "trusted-host", "cert", "constraint")
_NPM = r"(@[\w.-]+:)?registry|cafile"
_GO = ("GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY")
# A segment of a path: after /auth/, hexadecimal, or of both cases and digits with no word in it.
_TOKEN = re.compile(
    r"(?:(?<=/auth/)[\w-]{16,}|(?<=/)[0-9a-f]{32,}"
    r"|(?<=/)(?=[^/]*\d)(?=[^/]*[a-z])(?=[^/]*[A-Z])(?![^/]*[a-z]{7})[\w=-]{16,})(?![^/])"
)
# Where the public indexes keep their files, and their other names, which lock files record.
_FILE_HOSTS = {
    "pypi.org": ("files.pythonhosted.org", "pypi.python.org"),
    "pypi.python.org": ("files.pythonhosted.org", "pypi.org"),
    "test.pypi.org": ("test-files.pythonhosted.org",),
    "registry.npmjs.org": ("registry.yarnpkg.com",),
    "index.crates.io": ("static.crates.io",),
    "proxy.golang.org": ("storage.googleapis.com",),
}


def settings() -> dict[str, str]:
    """Return the host's settings for pip, npm, Go, Cargo and certificates, as environment variables."""
    found = {name: os.environ.get(name, "") for name in _INHERITED} | _pip(_PIP) | _npm() | _go() | _cargo()
    found = {name: _anonymous(value) for name, value in found.items() if value}
    return found | _for_other_installers(found)


def pip_urls(found: Mapping[str, str]) -> list[str]:
    lists = ["PIP_FIND_LINKS", "PIP_CONSTRAINT"]
    if found.get("PIP_NO_INDEX", "no").lower() in ("0", "n", "no", "f", "false", "off"):
        lists += ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"]
    found = {"PIP_INDEX_URL": "https://pypi.org", **found}
    return _with_file_hosts(url for name in lists for url in found.get(name, "").split())


def npm_urls(found: Mapping[str, str]) -> list[str]:
    found = {"npm_config_registry": "https://registry.npmjs.org", **found}
    return _with_file_hosts(url for name, url in found.items() if re.fullmatch("npm_.*registry", name))


def go_urls(found: Mapping[str, str]) -> list[str]:
    """Return the URLs of Go's module proxies and checksum database.

    `direct` stands for any host, so it allows none. GOSUMDB is `name+key`, and perhaps then a URL.
    """
    proxies = re.split("[,|]", found.get("GOPROXY", "proxy.golang.org"))
    checksums = [word.partition("+")[0] for word in found.get("GOSUMDB", "sum.golang.org").split()[-1:]]
    places = [place.strip() for place in (*proxies, *checksums) if place.strip() not in ("direct", "off")]
    return _with_file_hosts(place if "://" in place else f"https://{place}" for place in places)


def cargo_urls(found: Mapping[str, str]) -> list[str]:
    place = found.get("CARGO_MIRROR", "https://index.crates.io").split()[-1]
    return _with_file_hosts([place.removeprefix("sparse+")])


def pip_proxy() -> str:
    """Return pip's proxy. It may hold credentials, so it must not enter the sandbox."""
    return _pip(["proxy"])["PIP_PROXY"]


def local_paths(found: Mapping[str, str]) -> list[Path]:
    """Return the paths that the settings name: certificates, and indexes that are folders."""
    words = (word.removeprefix("file://") for value in found.values() for word in re.split(r"[\s,|]+", value))
    paths = [Path(word) for word in words if word.startswith("/")]
    # A Python mirror's `simple` folder holds only links to the archives beside it.
    mirrors = [path.parent for path in paths if path.name == "simple"]
    return paths + [mirror / name for mirror in mirrors for name in ("files", "packages")]


def _with_file_hosts(urls: Iterable[str]) -> list[str]:
    remote = [url for url in urls if re.match("(?i)https?://", url)]
    hosts = [url.split("/")[2].lower() for url in remote]
    return remote + [f"https://{other}" for host in hosts for other in _FILE_HOSTS.get(host, ())]


def _npm() -> dict[str, str]:
    """Return npm's settings. Where the sandbox is a container, the host may have variables but no npm."""
    given = {name.lower(): value for name, value in os.environ.items()}
    config = {name[len("npm_config_") :]: given[name] for name in given if name.startswith("npm_config_")}
    with suppress(ValueError):
        config |= json.loads(output_of("npm", "config", "list", "--json"))
    return {f"npm_config_{name}": value for name, value in config.items() if re.fullmatch(_NPM, name)}


def _for_other_installers(found: Mapping[str, str]) -> dict[str, str]:
    """Return npm's registry under the names that pnpm, Yarn and Bun read."""
    if not (registry := found.get("npm_config_registry", "").rstrip("/")):
        return {}
    named = dict.fromkeys(
        ("pnpm_config_registry", "YARN_NPM_REGISTRY_SERVER", "BUN_CONFIG_REGISTRY"), registry
    )
    plain = re.match(r"http://([^/:]+)", registry)
    return named | ({"YARN_UNSAFE_HTTP_WHITELIST": plain[1]} if plain else {})


def _cargo() -> dict[str, str]:
    """Return what replaces crates.io: Cargo's word for its kind, and then its address or folder."""
    home = Path(os.environ.get("CARGO_HOME") or "~/.cargo").expanduser()
    config = {}
    for name in ("config.toml", "config"):
        with suppress(OSError, ValueError):
            config = tomllib.loads((home / name).read_text())
    sources = {name: {"registry": one.get("index")} for name, one in config.get("registries", {}).items()}
    sources |= config.get("source", {})
    source = sources.pop("crates-io", {})
    while "replace-with" in source:
        source = sources.pop(source["replace-with"], {})
    for kind in ("registry", "local-registry", "directory"):
        if place := source.get(kind):
            return {"CARGO_MIRROR": f"{kind} {place if kind == 'registry' else home.parent / place}"}
    return {}


def _go() -> dict[str, str]:
    config = {name: os.environ.get(name, "") for name in _GO}
    with suppress(ValueError):
        config |= json.loads(output_of("go", "env", "-json", *_GO))
    return config


def _pip(options: Iterable[str]) -> dict[str, str]:
    user = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "pip/pip.conf")
    mac = "/Library/Application Support/pip/pip.conf"
    files = ["/etc/xdg/pip/pip.conf", "/etc/pip.conf", mac, "~/.pip/pip.conf", f"~{mac}", str(user)]
    config = configparser.RawConfigParser()
    with suppress(configparser.Error):
        config.read([Path(file).expanduser() for file in [*files, os.environ.get("PIP_CONFIG_FILE", "")]])
    found = {}
    for option in options:
        name = f"PIP_{option.upper().replace('-', '_')}"
        configured = config.get("install", option, fallback=config.get("global", option, fallback=""))
        found[name] = os.environ.get(name, configured)
    return found


def _anonymous(value: str) -> str:
    """Drop each address's user, password and query, and any token in its path."""
    if value.startswith("/"):
        return value
    value = re.sub(r"[^\s/]*@|\?[^\s,|]*", "", value)
    return re.sub(r"(https?://[^\s/]+)([^\s,|]*)", lambda url: url[1] + _TOKEN.sub(NO_TOKEN, url[2]), value)

"""The host's package indexes, proxies and certificate authorities, without their credentials."""

import configparser
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bot.sandbox.toolchains import answer

PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")

_INHERITED = (*PROXIES, "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_PIP = (
    "index-url",
    "extra-index-url",
    "no-index",
    "find-links",
    "trusted-host",
    "cert",
    "proxy",
    "constraint",
)
_NPM = ("registry", "cafile")
_GO = ("GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY")


def settings() -> dict[str, str]:
    """As environment variables."""
    found = {name: os.environ.get(name, "") for name in _INHERITED} | _pip()
    for name, value in re.findall(r"^(\w+)=(.*)$", answer("npm", "config", "get", *_NPM), re.M):
        found[f"npm_config_{name}"] = "" if value == "null" else value
    found |= dict(zip(_GO, answer("go", "env", *_GO).split("\n"), strict=False))
    return {name: _anonymous(value) for name, value in found.items() if value}


def local_paths(found: Mapping[str, str]) -> list[Path]:
    """Certificates, and indexes that are folders."""
    words = (word.removeprefix("file://") for value in found.values() for word in re.split(r"[\s,|]+", value))
    paths = [Path(word) for word in words if word.startswith("/")]
    # A Python mirror's `simple` folder holds only links to the archives beside it.
    mirrors = [path.parent for path in paths if path.name == "simple"]
    return paths + [mirror / name for mirror in mirrors for name in ("files", "packages")]


def _pip() -> dict[str, str]:
    user = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "pip/pip.conf")
    mac = "/Library/Application Support/pip/pip.conf"
    files = ["/etc/xdg/pip/pip.conf", "/etc/pip.conf", mac, "~/.pip/pip.conf", f"~{mac}", str(user)]
    config = configparser.RawConfigParser()
    with suppress(configparser.Error):
        config.read([Path(file).expanduser() for file in [*files, os.environ.get("PIP_CONFIG_FILE", "")]])
    found = {}
    for option in _PIP:
        name = f"PIP_{option.upper().replace('-', '_')}"
        configured = config.get("install", option, fallback=config.get("global", option, fallback=""))
        found[name] = os.environ.get(name, configured)
    return found


def _anonymous(value: str) -> str:
    """Drops each address's user, password and query."""
    return re.sub(r"[^\s/]*@|\?[^\s,|]*", "", value) if not value.startswith("/") else value

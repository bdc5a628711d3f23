"""The hosts and ports that set-up may reach, and the host's own proxy for each, if it has one."""

import ipaddress
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from bot.sandbox import indexes

_WEB_PORTS = (80, 443)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Self:
        """Parse a URL, or `//host` with no scheme. Raise ValueError unless it names a host."""
        parts = urlsplit(url)
        if not re.fullmatch(r"[a-z0-9_.:-]{1,253}", host := (parts.hostname or "").removesuffix(".")):
            raise ValueError("no host")
        return cls(host, (443 if parts.scheme == "https" else 80) if parts.port is None else parts.port)

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    def __str__(self) -> str:
        """Return it as `setup_hosts` would name it."""
        return self.authority.rpartition(":")[0] if self.port in _WEB_PORTS else self.authority


@dataclass(frozen=True)
class Allowlist:
    addresses: Set[Address]
    proxies: Mapping[Address, str] = field(default_factory=dict)
    """The proxy for each address that is not to use the one in the bot's environment."""

    @classmethod
    def of(cls, settings: Mapping[str, str], hosts: Iterable[str]) -> Self:
        """Allow the indexes in the result of `indexes.settings`, and these hosts."""
        pip = set(_addresses(indexes.pip_urls(settings)))
        others = [
            *indexes.npm_urls(settings),
            *indexes.go_urls(settings),
            *indexes.cargo_urls(settings),
        ]
        return cls(
            pip | set(_addresses(others)) | addresses_of(hosts), dict.fromkeys(pip, indexes.pip_proxy())
        )

    def proxy_for(self, address: Address, scheme: str) -> str | None:
        from requests.utils import get_environ_proxies

        if address.is_loopback:
            return None
        url = f"{scheme}://{address.authority}"
        proxy = self.proxies.get(address) or get_environ_proxies(url).get(scheme)
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def addresses_of(hosts: Iterable[str]) -> set[Address]:
    """Return the addresses that `setup_hosts` stands for."""
    return set(_addresses(f"//{host}" for host in hosts))


def _addresses(urls: Iterable[str]) -> Iterator[Address]:
    """Yield each URL's address. With no port, plain HTTP also allows HTTPS, to which it often redirects."""
    for url in urls:
        with suppress(ValueError):
            yield (address := Address.of(url))
            if urlsplit(url).port is None:
                yield Address(address.host, 443)

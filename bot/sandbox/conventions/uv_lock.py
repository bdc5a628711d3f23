"""Takes this machine's mirror out of a uv.lock, which records where each file came from."""

import re
from collections.abc import Mapping

from agents.base import Failure

PYPI = "https://pypi.org/simple"

_FILE = re.compile(r'\{ url = "(?P<url>[^"]*/(?P<name>[^"/]+))"[^{}]*\}')
_PYPI_PATH = re.compile(r"/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60}/[^/]+$")


def indexes(lock: str) -> list[str]:
    """Return the addresses of the indexes that its packages came from."""
    return list(dict.fromkeys(re.findall(r'registry = "(http[^"]+)"', lock)))


def portable(old: str, new: str, settings: Mapping[str, str]) -> str:
    """Return the new lock as if it were made with PyPI, unless the old one names the mirror too."""
    # A newer uv adds fields to every file's line, which would bury the change.
    unchanged = {file["url"]: file[0] for file in _FILE.finditer(old)}
    new = _FILE.sub(lambda file: unchanged.get(file["url"], file[0]), new)
    mirror = settings.get("PIP_INDEX_URL", PYPI).rstrip("/")
    if mirror == PYPI or f'"{mirror}' in old:
        return new
    known = {file["name"]: file[0] for file in _FILE.finditer(old)}
    source = re.compile(rf'registry = "{re.escape(mirror)}/?"')

    def on_pypi(file: re.Match[str]) -> str:
        if file["name"] in known:
            return known[file["name"]]
        if not (path := _PYPI_PATH.search(file["url"])):
            raise Failure(
                f"uv.lock can't be updated here, as this machine's index does not show where PyPI keeps "
                f"{file['name']}. Add the dependency with `uv add`, and push that first."
            )
        return file[0].replace(file["url"], f"https://files.pythonhosted.org/packages{path[0]}")

    packages = (
        _FILE.sub(on_pypi, package) if re.search(rf"(?m)^source = \{{ {source.pattern}", package) else package
        for package in new.split("[[package]]")
    )
    return source.sub(f'registry = "{PYPI}"', "[[package]]".join(packages))

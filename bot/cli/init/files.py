"""Changes `.env` and `countersign.toml`, keeping whatever else is in them. Each write is whole or absent."""

import io
import os
import re
import stat
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import tomlkit
from dotenv.parser import parse_stream
from tomlkit.items import InlineTable

from bot.settings import CONFIG_FILE, ENV_FILE, BadSettings, Config

OWNER_ONLY = 0o600


def save_variables(values: Mapping[str, str]) -> None:
    lines = {name.upper(): f"{name.upper()}={_quoted(value)}" for name, value in values.items()}
    text, replaced = "", set()
    for binding in parse_stream(io.StringIO(_read(ENV_FILE))):
        name, original = (binding.key or "").upper(), binding.original.string
        if name in lines:
            replaced.add(name)
            original = original.replace(original.strip(), "export " * _is_exported(original) + lines[name])
        text += original
    added = "".join(f"{line}\n" for name, line in lines.items() if name not in replaced)
    # A file that only its group can read was made so for a service's account.
    is_closed = ENV_FILE.exists() and not ENV_FILE.stat().st_mode & stat.S_IRWXO
    _replace(ENV_FILE, _ended(text) + added, None if is_closed else OWNER_ONLY)


def add_project(name: str, channels: Sequence[str]) -> None:
    # Appended as text, since tomlkit misplaces a new table among ones that are dotted or out of order.
    before = _ended(_read(CONFIG_FILE))
    table = tomlkit.dumps({"projects": {name: {"channels": channels}}})
    _save_config(f"{before}\n{table}" if before else table)


def add_to_project(name: str, **additions: str | Sequence[str]) -> None:
    """Set each key, or extend it if it is a list."""
    with _config() as document:
        project = document["projects"][name]
        for key, value in additions.items():
            if isinstance(value, str):
                project[key] = value
            elif value:
                project.setdefault(key, []).extend(value)


def add_repository(project: str, name: str, github: str) -> None:
    source = tomlkit.inline_table()
    source["github"] = github
    with _config() as document:
        table = document["projects"][project]
        if "repositories" in table or isinstance(table, InlineTable):
            table.setdefault("repositories", {})[name] = source
        else:
            table[tomlkit.key(["repositories", name])] = source


def add_meeting(meeting: Mapping[str, str]) -> None:
    with _config() as document:
        document.setdefault("meetings", tomlkit.aot()).append(dict(meeting))


def ignore_in_git() -> None:
    gitignore = Path(".gitignore")
    _replace(gitignore, f"{_ended(_read(gitignore))}{ENV_FILE}\n")


@contextmanager
def _config() -> Iterator[Any]:
    document = tomlkit.parse(_read(CONFIG_FILE))
    yield document
    _save_config(tomlkit.dumps(document), meant=document.unwrap())


def _save_config(text: str, meant: object = None) -> None:
    """Save it only if the bot would accept it, and read it as it was meant."""
    try:
        Config.model_validate(read := tomllib.loads(text))
        is_sound = meant in (None, read)
    except ValueError:
        is_sound = False
    if not is_sound:
        raise BadSettings(f"That could not be added to {CONFIG_FILE}, which is unchanged. Add it by hand.")
    _replace(CONFIG_FILE, text)


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w.:/@+=-]*", value):
        return value
    # python-dotenv expands ${NAME} within any quotes. The only escape is a nameless variable's default.
    escaped = value.replace("\\", "\\\\").replace("'", "\\'").replace("${", "${:-$}{")
    return f"'{escaped}'"


def _is_exported(line: str) -> bool:
    return line.split()[0] == "export"


def _ended(text: str) -> str:
    return text + "\n" * (text[-1:] not in ("", "\n"))


def _read(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig") if path.exists() else ""


def _replace(path: Path, text: str, mode: int | None = None) -> None:
    """Swap the file for a new one with the same owner, and the same mode unless one is given."""
    path = path.resolve()
    before = path.stat() if path.exists() else None
    mode = mode or (stat.S_IMODE(before.st_mode) if before else None)
    draft = path.with_name(f"{path.name}.{uuid4().hex}")
    try:
        created = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, OWNER_ONLY if mode else 0o666)
        with os.fdopen(created, "wb") as file:
            if before:
                os.fchown(created, before.st_uid, before.st_gid)
            if mode:
                os.fchmod(created, mode)
            file.write(text.encode())
            file.flush()
            os.fsync(created)
        draft.replace(path)
    except OSError as error:
        raise BadSettings(f"{path} could not be written: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)

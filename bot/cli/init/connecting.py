"""Asks for a service's credentials until they work, and only then saves them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from agents.base import Failure
from bot.cli import doctor
from bot.cli.init import files
from bot.cli.init.questions import heading, one_of, tell, text
from bot.settings import ENV_FILE, Settings


@dataclass(frozen=True)
class Variable:
    name: str
    """A field of Settings."""
    label: str
    kind: Literal["text", "secret", "path"] = "text"
    optional: bool = False
    prefix: str = ""
    """What its value begins with. A token of another kind is then never sent to this service."""

    @property
    def is_exported(self) -> bool:
        return bool(os.environ.get(self.name.upper()))


@dataclass(frozen=True)
class Connection:
    title: str
    instructions: str
    variables: tuple[Variable, ...]
    check: Callable[[Settings], str]
    """Tries the credentials, and raises or says what they reach."""
    implies: Mapping[str, str] = field(default_factory=dict)
    """Variables that are set along with it."""

    def is_set(self, settings: Settings) -> bool:
        return all(getattr(settings, one.name) for one in self.variables if not one.optional)


def connect(connection: Connection, *, anew: bool = False) -> bool:
    """Return whether the connection works in the end. Unless `anew`, what is set is tried before asking."""
    settings = Settings.load()
    given: dict[str, str] = {}
    if anew or not connection.is_set(settings):
        heading(connection.title)
        tell(connection.instructions)
        given = _ask(connection, settings, given)
    while True:
        finding = doctor.check(connection.title, partial(_check, connection, settings, given))
        tell(str(finding))
        if finding.state != "fail":
            break
        options = {"Enter it again": "ask", "Check again": "check", "Skip it, and change nothing": "skip"}
        match one_of("What now?", options):
            case "ask":
                given = _ask(connection, settings, given)
            case "skip":
                return False
    if changed := {name: value for name, value in given.items() if value != _shown(settings, name)}:
        files.save_variables(changed)
    return True


def _ask(connection: Connection, settings: Settings, earlier: Mapping[str, str]) -> dict[str, str]:
    given = dict(connection.implies)
    for one in connection.variables:
        if one.is_exported:
            tell(f"{one.name.upper()} is set in your shell, which wins over {ENV_FILE}. Change it there.")
        elif one.kind == "secret":
            # The fault may be in another of the answers, and a service shows a secret only once.
            kept = "" if one.optional or len(connection.variables) == 1 else earlier.get(one.name, "")
            if kept:
                tell("Press Enter to keep the one that you gave.")
            given[one.name] = text(one.label, secret=True) or kept
        else:
            value = text(one.label, earlier.get(one.name, _shown(settings, one.name)))
            given[one.name] = (
                str(Path(value).expanduser().absolute()) if value and one.kind == "path" else value
            )
    return given


def _shown(settings: Settings, name: str) -> str:
    return str(getattr(settings, name) or "")


def _check(connection: Connection, settings: Settings, given: Mapping[str, str]) -> str:
    for one in connection.variables:
        if one.name in given:
            _require_plausible(one, given[one.name], settings)
    for name, value in connection.implies.items():
        if (os.environ.get(name.upper()) or value).lower() != value:
            raise Failure(f"{name.upper()} is set otherwise in your shell, which wins over {ENV_FILE}.")
    try:
        tried = Settings.model_validate(
            dict(settings) | {name: value or None for name, value in given.items()}
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise Failure(f"{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    return connection.check(tried)


def _require_plausible(variable: Variable, value: str, settings: Settings) -> None:
    """Refuse a wrong paste before it is sent anywhere."""
    name = variable.name.upper()
    if not (value or variable.optional):
        raise Failure(f"Nothing was entered for {name}.")
    if not value or variable.kind != "secret":
        return
    if value in settings.model_copy(update={variable.name: None}).secrets:
        raise Failure(f"That is a token that you gave for something else. Copy the one for {name}.")
    if not value.startswith(variable.prefix):
        raise Failure(f"That is another kind of token: {name} begins with {variable.prefix}")
    if " " in value or not value.isprintable():
        raise Failure("That has a space or a stray character in it. Copy it again.")

"""The services and variables that a repository's commands can be given."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator

Service = Literal["postgresql", "redis"]

_RESERVED = re.compile(r"PATH|HOME|(?i:(https?|all)_proxy)|BASH_ENV|SHELLOPTS|GOTOOLCHAIN")


def checked_variables(variables: dict[str, str]) -> dict[str, str]:
    """Return the variables, or raise ValueError if one is malformed or is the sandbox's to set."""
    for name, value in variables.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or "\0" in value:
            raise ValueError(f"{name!r} can't be an environment variable")
        if _RESERVED.fullmatch(name):
            raise ValueError(f"{name} is the sandbox's own, and can't be set")
    return variables


Variables = Annotated[dict[str, str], AfterValidator(checked_variables)]

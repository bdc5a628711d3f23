"""Finds the PostgreSQL and Redis servers that a repository's CI workflows and compose files declare."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import yaml

from agents.interfaces.environment import Service
from bot.sandbox.conventions.declared import workflows
from bot.sandbox.conventions.installation import Tree, wrong_values_as_failure
from bot.sandbox.services import Server

_COMPOSE_FILES = (
    r"((docker|tests?|\.devcontainer)/)?(docker-)?compose([.-](ci|dev|local|override|tests?))?\.ya?ml"
)
_IMAGES: dict[Service, str] = {
    "postgresql": r"postgres(ql)?|postgis|pgvector|timescaledb(-ha)?",
    "redis": r"redis(-stack(-server)?)?|valkey",
}
_ACTIONS: dict[Service, str] = {"postgresql": r"postgres|postgis", "redis": r"redis|valkey"}
_SUBSTITUTION = re.compile(r"\$\$|\$(\w+)|\$\{(\w+)(?::?-([^}]*)|:?\?[^}]*)?\}")
_EXPRESSION = re.compile(r"\$\{\{\s*env\.(\w+)\s*\}\}")


@wrong_values_as_failure()
def servers(tree: Tree, configured: Sequence[Service] | None, variables: Mapping[str, str]) -> list[Server]:
    """Return the configured services, or else the declared ones, with each login that the repository uses.

    `variables` is the repository's `env`. A login that it names comes first, then CI's, then compose's.
    """
    if configured is not None and not configured:
        return []
    in_ci = [one for path in tree.matching(workflows.FILES) for one in _in_workflow(_document(tree, path))]
    composed = [one for path in tree.matching(_COMPOSE_FILES) for one in _in_compose_file(tree, path)]
    # A compose file that only adds a port to a service says nothing of its login. In CI, that means none.
    logins = [*filter(_has_login, _in_variables(variables)), *in_ci, *filter(_has_login, composed)]
    found: list[Server] = []
    for service in dict.fromkeys(configured or (server.service for server in (*in_ci, *composed))):
        found += dict.fromkeys([one for one in logins if one.service == service] or [Server(service)])
    return found


def _has_login(server: Server) -> bool:
    return server != Server(server.service)


def _in_workflow(workflow: Mapping[str, object]) -> Iterator[Server]:
    for job in map(_table, _table(workflow.get("jobs")).values()):
        shared = _strings(workflow.get("env")) | _strings(job.get("env"))
        for container in map(_table, _table(job.get("services")).values()):
            yield from _of_container(container, _evaluated(container.get("env"), shared))
        for step in map(_table, steps) if isinstance(steps := job.get("steps"), list) else ():
            action = str(step.get("uses", "")).partition("@")[0]
            for service, pattern in _ACTIONS.items():
                if re.search(pattern, action, re.I):
                    yield _server(service, _evaluated(step.get("with"), shared))


def _evaluated(table: object, shared: Mapping[str, str]) -> dict[str, str]:
    """Fill in a workflow's own variables, and leave out what needs a secret or a matrix."""
    filled = {
        name: _EXPRESSION.sub(lambda found: shared.get(found[1], ""), value)
        for name, value in _strings(table).items()
    }
    return {name: value for name, value in filled.items() if "${{" not in value}


def _in_compose_file(tree: Tree, path: str) -> Iterator[Server]:
    folder = path[: path.rfind("/") + 1]
    defaults = _dotenv(tree, f"{folder}.env")

    def filled(text: str) -> str:
        return _SUBSTITUTION.sub(
            lambda found: "$" if found[0] == "$$" else defaults.get(found[1] or found[2]) or found[3] or "",
            text,
        )

    for container in map(_table, _table(_document(tree, path).get("services")).values()):
        files = container.get("env_file")
        settings: dict[str, str] = {}
        for name in files if isinstance(files, list) else [files]:
            settings |= _dotenv(tree, folder + name.removeprefix("./")) if isinstance(name, str) else {}
        settings |= {name: filled(value) for name, value in _strings(container.get("environment")).items()}
        command = container.get("command")
        words = " ".join(map(_string, command)) if isinstance(command, list) else _string(command)
        if password := re.search(r"--requirepass[ =]+[\"']?([^\s\"']+)", filled(words)):
            settings["password"] = password[1]
        yield from _of_container({"image": filled(_string(container.get("image")))}, settings)


def _in_variables(variables: Mapping[str, str]) -> Iterator[Server]:
    for value in variables.values():
        if re.match(r"postgres(ql)?(\+\w+)?://", value):
            with suppress(ValueError):
                url = urlsplit(value)
                login = (unquote(part or "") for part in (url.username, url.password, url.path[1:]))
                yield _server("postgresql", dict(zip(("user", "password", "db"), login, strict=True)))
    yield _server("postgresql", {k: v for k, v in variables.items() if k.startswith(("PG", "POSTGRES_"))})
    yield _server("redis", {k: v for k, v in variables.items() if k == "REDIS_PASSWORD"})


def _of_container(container: Mapping[str, object], settings: Mapping[str, str]) -> Iterator[Server]:
    image = re.sub(r"\$\{\{.*?\}\}", "", _string(container.get("image")))
    name = re.split("[:@]", image.rpartition("/")[2])[0]
    yield from (
        _server(service, settings) for service, pattern in _IMAGES.items() if re.fullmatch(pattern, name)
    )


def _server(service: Service, settings: Mapping[str, str]) -> Server:
    """Read a login from settings such as POSTGRES_USER, PGUSER, `postgresql user` or `username`."""

    def setting(ending: str) -> str:
        pattern = (
            f"(?i)(({_ACTIONS[service]})(ql)?[ _-]|{'pg' if service == 'postgresql' else ''})?({ending})"
        )
        named = (value for name, value in settings.items() if re.fullmatch(pattern, name))
        return next((value for value in named if value and value.isprintable()), "")

    return Server(service, setting("user(name)?"), setting("password"), setting("db|database"))


def _dotenv(tree: Tree, path: str) -> dict[str, str]:
    lines = re.findall(r"(?m)^(?:export )?(\w+)=(\"[^\"\n]*\"|'[^'\n]*'|\S*)", tree.text(path))
    return {name: value.strip("\"'") for name, value in lines}


def _document(tree: Tree, path: str) -> dict[str, object]:
    """Return a YAML file's table, with every value as text. One that can't be read declares nothing."""
    with suppress(yaml.YAMLError, RecursionError):
        return _table(yaml.load(tree.text(path), yaml.BaseLoader))
    return {}


def _table(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        return {}
    return {**merged, **value} if isinstance(merged := value.get("<<"), dict) else value


def _strings(value: object) -> dict[str, str]:
    """Return a table of variables, which a compose file may write as a list of NAME=value."""
    if isinstance(value, list):
        return {
            name: text if sign else f"${name}"
            for name, sign, text in (_string(one).partition("=") for one in value)
        }
    return {name: _string(text) for name, text in _table(value).items()}


def _string(value: object) -> str:
    return value if isinstance(value, str) else ""

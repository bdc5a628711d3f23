"""Runs PostgreSQL and Redis inside the sandbox, for as long as each command lasts.

Their data is made at set-up, in /deps. So it lasts from one command to the next, and every checkout starts
with none but its own.
"""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from agents.base import Unworkable
from agents.interfaces.environment import Service
from bot.sandbox.base import Sandbox
from bot.sandbox.conventions.installation import Installation, Step

_NOT_STARTED = 125

# Each prints where the server is.
_SEARCHES: dict[Service, str] = {
    "postgresql": "command -v postgres || ls -v /usr/lib/postgresql/*/bin/postgres | tail -n 1",
    "redis": "command -v redis-server || command -v valkey-server",
}
_PACKAGES: dict[Service, str] = {"postgresql": "postgresql", "redis": "redis-server"}
_USUAL_USERS = ("postgres", "bench", "root")
# serve NAME READY PROGRAM...: start a server, and wait for its log to say READY. It is stopped gently, as
# one that was killed starts slowly, but the sandbox's end kills any that takes over five seconds.
_SERVE = f"""
stop_servers() {{
    kill -INT "${{servers[@]}}"
    for _ in {{1..500}}; do kill -0 "${{servers[@]}}" && command -p sleep 0.01 || break; done
}} 2>/dev/null
serve() {{
    local log=/deps/services/$1.log
    : >"$log"
    command -p env -i "${{@:3}}" >>"$log" 2>&1 </dev/null &
    servers+=($!)
    trap stop_servers EXIT
    until [[ $(<"$log") == *"$2"* ]]; do
        kill -0 $! 2>/dev/null || {{ echo "The $1 service did not start: $(<"$log")"; exit {_NOT_STARTED}; }}
        command -p sleep 0.01
    done
}}
"""
_POSTGRESQL_DATA = "/deps/services/postgresql"
_POSTGRESQL_SETTINGS = (
    *("listen_addresses=localhost", "unix_socket_directories=", "shared_buffers=32MB"),
    *("fsync=off", "full_page_writes=off", "autovacuum=off"),
)


@dataclass(frozen=True)
class Server:
    """A service, with the login and database that a repository expects of it."""

    service: Service
    user: str = ""
    password: str = ""
    database: str = ""


def installation(servers: Sequence[Server], sandbox: Sandbox, *, required: bool) -> Installation:
    """Return what prepares and starts these servers. The variables describe the first of each service.

    If one's program is missing, raise Unworkable if they are required, and otherwise leave it out.
    """
    whole = Installation()
    for service in dict.fromkeys(server.service for server in servers):
        try:
            program, version = _find(service, sandbox)
        except Unworkable:
            if required:
                raise
            continue
        logins = [server for server in servers if server.service == service]
        one = _postgresql(program, logins) if service == "postgresql" else _redis(program, logins[0])
        whole += Installation(inputs=(version,)) + one
    return whole


def _find(service: Service, sandbox: Sandbox) -> tuple[str, str]:
    """Return the path of a service's server, and its version."""
    found = sandbox.run(f'server=$({_SEARCHES[service]}) && echo "$server" && "$server" --version')
    program, _, version = found.out.decode(errors="replace").partition("\n")
    if found.code or not version:
        cause = f"{program} does not run ({found.cause})" if program else f"{sandbox.backend} finds no server"
        raise Unworkable(
            f"The repository needs the {service} service, but {cause}. Install it where commands run: "
            f"apt-get install {_PACKAGES[service]}. If it is outside /usr, name its folder in "
            "`sandbox.toolchains`. If the tests don't need it, leave it out of the repository's `services`, "
            "as in `services = []`."
        )
    return program, version


def _postgresql(program: str, logins: Sequence[Server]) -> Installation:
    """Any password is accepted, but a user must exist, so each likely one is made a superuser."""
    user, password = logins[0].user or "postgres", logins[0].password or "postgres"
    database = logins[0].database or user
    users = {*_USUAL_USERS, *(login.user for login in logins)} - {""}
    databases = {*(login.database or login.user for login in logins)} - {"", "postgres"}
    statements = [
        *(f"CREATE ROLE {name} SUPERUSER LOGIN" for name in _identifiers(users - {"postgres"})),
        *(f"CREATE DATABASE {name}" for name in _identifiers(databases)),
    ]
    server = shlex.quote(program)
    initdb = f'"$(dirname "$(realpath {server})")"/initdb'
    create = (
        f"env -i {initdb} -D {_POSTGRESQL_DATA} -U postgres -A trust -E UTF8 --locale=C.UTF-8 --no-sync "
        f"--wal-segsize=1 && printf '%s\\n' {shlex.join(statements)} | "
        f"env -i {server} --single -F -c exit_on_error=on -D {_POSTGRESQL_DATA} postgres"
    )
    options = " ".join(f"-c {setting}" for setting in (*_POSTGRESQL_SETTINGS, "lc_messages=C"))
    start = (
        f"{_SERVE}command -p rm -f {_POSTGRESQL_DATA}/postmaster.pid\n"
        f"serve postgresql 'ready to accept connections' {server} -D {_POSTGRESQL_DATA} {options}"
    )
    parts = {"HOST": "localhost", "PORT": "5432", "USER": user, "PASSWORD": password}
    login = f"{quote(user, safe='')}:{quote(password, safe='')}"
    environment = {
        **{f"{prefix}{name}": value for prefix in ("PG", "POSTGRES_") for name, value in parts.items()},
        **dict.fromkeys(("PGDATABASE", "POSTGRES_DB"), database),
        "DATABASE_URL": f"postgresql://{login}@localhost:5432/{quote(database, safe='')}",
    }
    return Installation((Step(create),), environment=environment, before_commands=(start,))


def _identifiers(names: Iterable[str]) -> list[str]:
    return ['"{}"'.format(name.replace('"', '""')) for name in sorted(names)]


def _redis(program: str, login: Server) -> Installation:
    password = ["--requirepass", login.password] if login.password else []
    server = shlex.join([program, "--dir", "/deps/services/redis", "--hz", "100", *password])
    secret = f":{quote(login.password, safe='')}@" if login.password else ""
    environment = {
        "REDIS_HOST": "localhost",
        "REDIS_PORT": "6379",
        "REDIS_URL": f"redis://{secret}localhost:6379/0",
    }
    return Installation(
        (Step("mkdir -p /deps/services/redis"),),
        environment=environment | ({"REDIS_PASSWORD": login.password} if login.password else {}),
        before_commands=(f"{_SERVE}serve redis 'Ready to accept connections' {server}",),
    )

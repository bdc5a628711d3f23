"""Checks that a backend starts, and that it keeps a command from the host's files and network."""

import selectors
import socket
from pathlib import Path

from agents.base import Failure
from bot.sandbox.allowlist import Address, Allowlist
from bot.sandbox.base import ENGINE_SOCKETS, Backend, Sandbox, make_mounts
from bot.sandbox.folders import scratch
from bot.sandbox.proxy import Proxy
from bot.settings import Limits

_LIMITS = Limits(command_seconds=60)
_NO_GIT, _NO_FILES = 3, 4
_PROBE = f"""
test -e "$1" && echo "a file of the host can be seen"
: >"/dev/tcp/127.0.0.1/$2" && echo "the host's network can be reached"
grep -v ' lo$' /proc/net/if_inet6 | grep -q . || tail -n +2 /proc/net/route | grep -qv '^lo' &&
    echo "it has a network"
grep -q . /proc/1/environ && echo "the launcher's environment can be read"
grep -Eq '^Cap(Eff|Bnd):.*[1-9a-f]' /proc/self/status && echo "capabilities are kept"
grep -q '^NoNewPrivs:.*1' /proc/self/status || echo "privileges can be gained"
test $EUID = 0 && echo "it runs as root"
grep -Eq '^[^ ]+ / [^ ]+ ro[, ]' /proc/self/mounts || echo "its root is not read-only"
: >/canary/written && echo "a read-only folder can be written"
for path in {" ".join(ENGINE_SOCKETS)}; do test -S $path && echo "the engine's socket is at $path"; done
command -v git >/dev/null || exit {_NO_GIT}
cat /canary/song - >/bench/echo || exit {_NO_FILES}
"""
# Asks the proxy for an allowed port and for another, then tries the other without it.
_SET_UP_PROBE = r"""
for port; do
    exec 3<>"/dev/tcp/127.0.0.1/${HTTP_PROXY##*:}"
    printf 'CONNECT 127.0.0.1:%s HTTP/1.0\r\n\r\n' "$port" >&3
    read -r _ status _ <&3 && echo "answer $status"
done
{ : >"/dev/tcp/127.0.0.1/$2"; } 2>/dev/null
"""


def check_isolation(backend: Backend, home: Path) -> None:
    """Raise Failure, with the fix, unless it is safe to run a model's code in this backend."""
    if fault := _fault(backend, home) or _set_up_fault(backend, home):
        raise Failure(f"{backend} {fault}. {backend.fix(fault)}")


def _fault(backend: Backend, home: Path) -> str | None:
    """Return what is wrong with an ordinary command's isolation, if anything.

    The check runs in the data folder, which an engine in a virtual machine may not be able to see.
    """
    with scratch(home / "benches") as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        readable, writable = make_mounts(folder, "canary"), make_mounts(folder, "bench")
        (sample := folder / "canary/song").write_text("from a file, ")
        # Open to all, so that only the mount can be what forbids a write.
        sample.parent.chmod(sample.parent.stat().st_mode | 0o222)
        sandbox = Sandbox(backend, home, _LIMITS, lambda: True, readable, writable)
        try:
            port = str(listener.getsockname()[1])
            result = sandbox.run(backend.probe + _PROBE, str(sample), port, stdin=b"from a pipe")
        except Failure as failure:
            return _not_started(failure)
        echo = folder / "bench/echo"
        heard = echo.is_file() and echo.read_text() == "from a file, from a pipe"
    if result.out:
        return f"is not tight: {', and '.join(result.out.decode(errors='replace').splitlines())}"
    if result.code == _NO_GIT:
        return "has no git"
    if result.code not in (0, _NO_FILES):
        return f"could not start ({result.cause})"
    return None if heard else f"can't read and write the files in {home}"


def _set_up_fault(backend: Backend, home: Path) -> str | None:
    """Return what is wrong with set-up's network, if anything."""
    with socket.create_server(("127.0.0.1", 0)) as index, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [listener.getsockname()[1] for listener in (index, other)]
        try:
            with Proxy(Allowlist({Address("127.0.0.1", ports[0])})).serving() as tunnel:
                sandbox = Sandbox(backend, home, _LIMITS, lambda: True, tunnel=tunnel)
                result = sandbox.run(_SET_UP_PROBE, *map(str, ports))
        except Failure as failure:
            return _not_started(failure)
        with selectors.DefaultSelector() as selector:
            selector.register(other, selectors.EVENT_READ)
            if selector.select(0):
                return "is not tight: set-up can reach a host that is not allowed"
    if b"answer 200\nanswer 403\n" not in result.out:
        return f"can't connect set-up to the bot's proxy ({result.cause})"
    return None


def _not_started(failure: Failure) -> str:
    return f"could not start ({str(failure).removeprefix('The sandbox could not start: ')})"

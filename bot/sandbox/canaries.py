"""Shows that the sandbox starts, and that it keeps out what it should."""

import socket
import sys
import tempfile
from pathlib import Path

from agents.base import Failure
from bot.sandbox.box import Box
from bot.settings import Limits

_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PROBE = """
test -e "$1" && echo "a file of the host can be seen"
: >"/dev/tcp/127.0.0.1/$2" && echo "the host's network can be reached"
grep -q . /proc/1/environ && echo "the launcher's environment can be read"
grep -q '^CapEff:.*[1-9a-f]' /proc/self/status && echo "capabilities are kept"
: >/canary/written && echo "a read-only folder can be written"
command -v git >/dev/null || exit 3
"""


def self_test() -> None:
    """Raises Failure, with the fix, unless it is safe to run a model's code here."""
    if sys.platform != "linux":
        raise Failure("The sandbox needs Linux. Run the bot on a Linux machine, or in a virtual one.")
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        home = Path(folder)
        (home / "canary").mkdir()
        box = Box(home, Limits(command_seconds=30), lambda: True, readable={"/canary": home / "canary"})
        ended = box.run(_PROBE, str(home / "canary"), str(listener.getsockname()[1]))
    if ended.out:
        leaks = ", and ".join(ended.out.decode().splitlines())
        raise Failure(f"The sandbox is not tight: {leaks}. Install your distribution's own bubblewrap.")
    if ended.code == 3:
        raise Failure("The sandbox needs git. Install it: apt-get install git")
    if ended.code:
        raise Failure(f"The sandbox could not start ({ended.cause}). {_fix(ended.cause)}")


def _fix(cause: str) -> str:
    if "Unknown option" in cause:
        return "Install bubblewrap 0.8 or later."
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        return "Ubuntu's AppArmor forbids it user namespaces. Give bwrap the profile in docs/sandbox.md."
    return "It needs user namespaces, which a container or a sysctl may forbid. See docs/sandbox.md."

"""Queries Podman or Docker, and makes sure that no container of ours is left running."""

import json
import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from agents.base import Failure

SECONDS = 30

# What a client needs to find its engine and its own settings. None of it reaches a container.
_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "DBUS_SESSION_BUS_ADDRESS")
_FAMILIES = ("XDG_", "DOCKER_", "CONTAINER_", "CONTAINERS_", "PODMAN_")
# A container may not exist yet when it is first removed, so this goes on until its client has ended.
_REAPER = """
read -r client
read -r spared && exit
for attempt in 1 2 3 4 5 6 7 8 9 10; do
    test "$client" && ! kill -0 "$client" && break
    "$@"
    sleep 0.$attempt
done
"$@"
"""


@dataclass(frozen=True)
class ContainerEngine:
    name: Literal["podman", "docker"]
    program: str

    @property
    def environment(self) -> dict[str, str]:
        return {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith(_FAMILIES)}

    def ask(self, *arguments: str) -> Any:
        """Run a command and return its JSON, or raise Failure with the engine's own words."""
        try:
            ran = subprocess.run(
                [self.program, *arguments],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=SECONDS,
            )
            if ran.returncode:
                raise Failure(" ".join(ran.stderr.decode(errors="replace").split())[-300:])
            return json.loads(ran.stdout)
        except subprocess.TimeoutExpired:
            raise Failure(f"no answer in {SECONDS} s") from None
        except (OSError, ValueError) as error:
            raise Failure(str(error)) from None


class ContainerReaper:
    """A process that removes a container once its pipe from the bot closes, as it does if the bot dies.

    Killing the engine's client alone would leave the container running.
    """

    def __init__(self, engine: ContainerEngine, container: str) -> None:
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _REAPER, "reaper", engine.program, "rm", "--force", container],
            bufsize=0,
            env=engine.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def follow(self, client: int) -> None:
        self._say(str(client))

    def cancel(self) -> None:
        """Let it end without removing anything, as there is no container left."""
        self._say("\n")

    def stop(self, client: subprocess.Popen[bytes]) -> None:
        # A client that is blocked on a full pipe would never end.
        for pipe in filter(None, (self._process.stdin, client.stdout, client.stderr)):
            pipe.close()
        with suppress(subprocess.TimeoutExpired):
            client.wait(SECONDS)

    def close(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS)

    def _say(self, line: str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{line}\n".encode())

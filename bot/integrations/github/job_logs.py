"""The telling end of a GitHub Actions job's log."""

import re
import time

from agents.base import Failure, Unavailable
from agents.code.output import readable
from bot.integrations.base import host
from bot.integrations.errors import no_answer
from bot.integrations.github.api import TIMEOUT, GitHubApi

LINES = 40
LINE_CHARACTERS = 300
CHARACTERS = 3000
KEPT_BYTES = 2**19
SECONDS = 60

_STAMP = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
# Under a step's command, the runner lists its script and its environment.
_STEP = re.compile(r"(?ms)^##\[group\](Run [^\n]*).*?^##\[endgroup\]")


def end_of_log(api: GitHubApi, job: int) -> str:
    """Up to its last error, as what follows that is the runner tidying up."""
    purpose = "show a job's log"
    log = _download(api.location(f"/actions/jobs/{job}/logs", purpose), purpose)
    if (error := log.rfind("##[error]")) >= 0:
        log = log[:error] + log[error:].partition("\n")[0]
    # Masked before it is cut, as half a secret would not be recognised.
    log = readable(_STEP.sub(r"\1", _STAMP.sub("", log.replace("\r\n", "\n"))))
    lines = [line[:LINE_CHARACTERS] for line in re.sub(r"##\[\w+\]", "", log).splitlines() if line.strip()]
    lines = lines[-LINES:]
    while sum(map(len, lines)) > CHARACTERS:
        del lines[0]
    return "\n".join(lines)


def _download(url: str, purpose: str) -> str:
    """The end of the file. The address is permission enough, so no token is sent, nor any from ~/.netrc."""
    import requests

    kept, whole, give_up = b"", True, time.monotonic() + SECONDS
    try:
        with requests.get(url, auth=lambda request: request, stream=True, timeout=TIMEOUT) as response:
            if response.status_code != 200:
                raise Unavailable(f"{host(url)} failed to {purpose} ({response.status_code}).")
            for chunk in response.iter_content(KEPT_BYTES):
                whole = whole and len(kept) + len(chunk) <= KEPT_BYTES
                kept = (kept + chunk)[-KEPT_BYTES:]
                if time.monotonic() > give_up:
                    raise Failure(f"It took over {SECONDS} s to download.")
    except requests.RequestException as error:
        raise no_answer(host(url), "the network", purpose, error, writing=False) from None
    return (kept if whole else kept.partition(b"\n")[2]).decode(errors="replace")

"""The installed `countersign` command, in a folder and an environment of its own."""

import os
import subprocess
import sys
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE

SCRIPT = str(Path(sys.executable).with_name("countersign"))
CLOSED = "http://127.0.0.1:9"


def environment(folder, **variables):
    loopback = {"SLACK_API_URL": f"{CLOSED}/api/", "ANTHROPIC_BASE_URL": CLOSED, "GITHUB_API_URL": CLOSED}
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "COUNTERSIGN_HOME": str(folder / "home"),
        "COUNTERSIGN_OWNER_MESSAGES": "off",  # Or what is posted would depend on the hour.
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "HF_ENDPOINT": CLOSED,
        **loopback,
        **variables,
    }


def countersign(folder, *arguments, stdin="", **variables):
    return subprocess.run(
        [SCRIPT, *map(str, arguments)],
        cwd=folder,
        env=environment(folder, **variables),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=180,
    )

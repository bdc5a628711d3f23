"""Reads the jobs of a repository's GitHub Actions workflows as shell scripts."""

import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml

from bot.sandbox.conventions.installation import Tree

FILES = r"\.github/workflows/[^/]+\.ya?ml"

_ON_A_CHANGE = re.compile(r"push|pull_request|workflow_call|merge_group")
_USUAL = re.compile(r"(?i)test|unit|\bci\b")
_SPECIAL = re.compile(
    r"(?i)e2e|end.to.end|integration|release|publish|deploy|nightly|downstream|bench|fuzz|smoke|miri|\bdocs?\b"
)
_OTHER_SYSTEM = re.compile(r"(?i)windows|macos")


def jobs(tree: Tree) -> list[str]:
    """Return a script for each job that checks a change on Linux, the likeliest to run the tests first."""
    found = [
        (f"{path.rpartition('/')[2]} {name}", name, script)
        for path in tree.matching(FILES)
        for name, script in _jobs(tree.text(path))
    ]
    usual = [job for job in found if not _SPECIAL.search(job[0].replace("_", " "))]
    usual.sort(key=lambda job: (not _USUAL.search(job[1]), not _USUAL.search(job[0]), len(job[1])))
    return [script for _, _, script in usual]


@lru_cache(maxsize=256)
def _jobs(text: str) -> tuple[tuple[str, str], ...]:
    try:
        # This loader leaves `on` and 3.10 as they are written.
        workflow = yaml.load(text, yaml.BaseLoader)
        if not _ON_A_CHANGE.search(str(workflow["on"])):
            return ()
        return tuple(
            (name, "\n".join(_steps(workflow, job)))
            for name, job in workflow["jobs"].items()
            if not _OTHER_SYSTEM.search(str(job.get("runs-on")))
        )
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, RecursionError):
        return ()  # GitHub would not run it either.


def _steps(workflow: dict[str, Any], job: dict[str, Any]) -> Iterator[str]:
    """Yield each step that always runs, in a shell of its own."""
    defaults = workflow.get("defaults", {}).get("run", {}) | job.get("defaults", {}).get("run", {})
    for step in (defaults | step for step in job.get("steps", ())):
        if "run" not in step or step.get("if", "always()").strip("${ }") not in ("always()", "!cancelled()"):
            continue
        if re.match(r"(ba)?sh\b", step.get("shell", "bash")):
            tables = [part["env"] for part in (workflow, job, step) if isinstance(part.get("env"), dict)]
            variables = {name: value for table in tables for name, value in table.items()}
            exports = (f"export {name}={shlex.quote(value)}" for name, value in variables.items())
            folder = shlex.quote(step.get("working-directory", "."))
            yield "\n".join(("(", f"cd {folder}", *exports, step["run"], ")"))

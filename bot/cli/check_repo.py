"""`countersign check-repo`: runs set-up and the checks on the commit that a folder has checked out."""

import json
from pathlib import Path

from agents.base import Failure, Unavailable
from agents.code.diffs import Base
from agents.code.runner_output import excerpt
from agents.ship.base_report import BaseReport, check_base
from agents.text import counted
from bot.cli.errors import say
from bot.cli.folder_project import recipe_from_slack, recipe_from_terminal, with_project
from bot.integrations.project import Integrations
from bot.settings import Settings
from bot.text import printable

CHANNEL = "terminal"

_TRY_AGAIN = (
    "Try again later. If this machine never reaches an index, name a mirror in its installer's settings."
)


def check_repo(settings: Settings, folder: Path, as_json: bool) -> bool:
    """Print the report, and return whether it passed. Raise Failure if there is no commit to check."""
    folder = folder.resolve()
    _require_repository(folder)
    recipe = recipe_from_terminal(settings, folder) or recipe_from_slack(settings, folder)
    settings = with_project(settings, CHANNEL, folder)
    integrations = Integrations(settings, settings.project(CHANNEL), fallback_recipe=recipe)
    repository = integrations.repository(folder.name)
    if not (base := repository.mirror.checked_out()):
        raise Failure(f"{folder} has no commit yet. Only what is committed is checked.")
    say(f"Checking {base.branch} at {base.commit[:12]}, without any uncommitted changes…")
    if recipe:
        say(
            f"It follows {recipe.ref.id}, its approved recipe, except where the configuration says otherwise."
        )
    try:
        report = check_base(repository, base, afresh=True)
    except Unavailable as fault:
        report = BaseReport(tuple(repository.setup(base)), setup_failure=f"{fault} {_TRY_AGAIN}")
    print(_as_json(report, base) if as_json else _as_text(report, base))
    return report.verdict == "passed"


def _require_repository(folder: Path) -> None:
    if not folder.is_dir():
        raise Failure(f"{folder} is not a folder.")
    if not ((folder / ".git").exists() or ((folder / "HEAD").is_file() and (folder / "objects").is_dir())):
        root = next((parent for parent in folder.parents if (parent / ".git").exists()), None)
        raise Failure(f"{folder} is not a git repository." + (f" It is inside {root}." if root else ""))


def _as_json(report: BaseReport, base: Base) -> str:
    checks = [
        {
            "kind": one.command.kind,
            "command": one.command.line,
            "verdict": one.verdict,
            "tests_run": one.tests_run,
        }
        for one in report.outcomes
    ]
    return json.dumps(
        {
            "setup": report.setup,
            "checks": checks,
            "tests_run": report.tests_run,
            "verdict": report.verdict,
            "cause": report.cause or None,
            "failing": report.failing,
            "output": report.output or None,
            "commit": base.commit,
        }
    )


def _as_text(report: BaseReport, base: Base) -> str:
    count = "" if report.tests_run is None else f", {counted(report.tests_run, 'test')} ran"
    parts = [
        *(f"Set-up: {line}" for line in report.setup),
        *(f"{one.command.kind.capitalize()}: {one.command.line}: {one.verdict}" for one in report.outcomes),
        report.output and f"\n{excerpt(report.output)}\n",
        f"Verdict on {base.commit[:12]}: {report.verdict}{count}.",
        report.cause,
    ]
    return "\n".join(printable(line.expandtabs(4)) for line in "\n".join(filter(None, parts)).splitlines())

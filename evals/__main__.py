"""`python -m evals`.

Each command imports what it needs when it runs. `conventions` may be given another checkout to import, and
must report code that is too broken to import.
"""

import gc
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from bot.settings import Settings

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Live = Annotated[bool, typer.Option("--live", help="Ask Claude, which costs money.")]
Labelled = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="Transcripts, each with a NAME.labels.json.")
]
Misses = Annotated[bool, typer.Option("--misses", help="List what found no partner.")]


@app.callback()
def main() -> None:
    """Measure Countersign."""


@app.command()
def conventions(
    root: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, show_default=False, help="This checkout, if none.")
    ] = Path(__file__).parents[1],
) -> None:
    """Check the agents, prompts, routes and outside writes against our conventions."""
    from evals.conventions import check

    # Searching the trees for garbage, as they are built and again on exit, would double the time.
    gc.disable()
    violations = check(root)
    gc.freeze()
    gc.enable()
    if violations:
        typer.echo("\n".join(map(str, violations)))
        raise typer.Exit(1)
    typer.echo("The conventions hold.")


@app.command()
def extraction(
    folder: Labelled,
    live: Live = False,
    only: Annotated[str, typer.Option(metavar="GLOB", help="Score only meetings with such a name.")] = "*",
    misses: Misses = False,
) -> None:
    """Score the requirements, decisions and actions drawn from labelled meetings."""
    from evals.extraction import Labels, meetings, table

    settings = _settings(live)
    _print_scores(lambda: table(meetings(folder, Labels, only or "*"), settings, misses))


@app.command()
def calls(
    folder: Labelled,
    live: Live = False,
    only: Annotated[str, typer.Option(metavar="GLOB", help="Score only calls with such a name.")] = "*",
    misses: Misses = False,
) -> None:
    """Score the key points found in labelled calls, and count their threads' messages, words and buttons."""
    from evals.calls import Labels, table
    from evals.extraction import meetings

    settings = _settings(live)
    _print_scores(lambda: table(meetings(folder, Labels, only or "*"), settings, misses))


@app.command()
def series(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="Transcripts, in order.")],
    live: Live = False,
) -> None:
    """Hold meetings a week apart, approving every card, and list what each repeats, changes and closes."""
    from bot.settings import BadSettings
    from evals.extraction import Unscorable
    from evals.series import report

    try:
        for line in report(files, _settings(live)):
            typer.echo(line)
    except (BadSettings, Unscorable) as error:
        _stop(str(error))


@app.command()
def matching(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="issues.jsonl, and each NAME.drafts.jsonl.")
    ],
    live: Live = False,
    only: Annotated[str, typer.Option(metavar="GLOB", help="Score only drafts with such a name.")] = "*",
) -> None:
    """Score how often the issue that a draft repeats is among its candidates, and with --live, is named."""
    from evals.matching import report

    settings = _settings(live)
    _print_scores(lambda: report(folder, only, settings))


@app.command()
def questions(
    folder: Annotated[
        Path,
        typer.Argument(
            exists=True,
            file_okay=False,
            show_default=False,
            help="project.yaml and questions.yaml, if not ours.",
        ),
    ] = Path(__file__).parent / "questions" / "data",
    live: Live = False,
    only: Annotated[list[int] | None, typer.Option(help="Ask only this one's conversation.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many conversations run side by side.")] = 8,
    answers: Annotated[Path, typer.Option(dir_okay=False, help="Gets each answer.")] = Path("answers.md"),
) -> None:
    """Ask the bot about a made-up project, in the local workspace, and score its answers and proposals."""
    from evals.questions.report import report

    settings = _settings(live)
    _print_scores(lambda: report(folder, only or (), jobs, answers, settings))


@app.command("live")
def live_tier(
    only: Annotated[list[str] | None, typer.Option(help="Any of extraction,golden,review.")] = None,
    meetings: Annotated[Path | None, typer.Option(help="Transcripts, each with a NAME.labels.json.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many cases run side by side.")] = 4,
    max_usd: Annotated[float, typer.Option(min=0, help="No call starts that could go over this.")] = 20,
    yes: Annotated[bool, typer.Option("--yes", help="Spend without asking.")] = False,
    baseline: Annotated[Path | None, typer.Option(help="If not evals/live/baseline.json.")] = None,
    save_baseline: Annotated[bool, typer.Option("--save-baseline", help="Keep these results.")] = False,
    answered_by: Annotated[str, typer.Option(help="Who or what answered, for the baseline.")] = "",
) -> None:
    """Try Claude on labelled meetings, golden cases and planted bugs, and compare with the baseline."""
    from evals.live.command import BASELINE, Options, run

    options = Options(
        baseline or BASELINE, only or (), meetings, jobs, max_usd, yes, save_baseline, answered_by
    )
    raise typer.Exit(0 if run(options) else 1)


@app.command()
def speed(
    names: Annotated[list[str] | None, typer.Argument(help="Only these, such as click or burst.")] = None,
) -> None:
    """Measure speed against stand-ins that keep Slack's and Claude's pace. It takes most of an hour."""
    from evals.speed.measures import MEASURES

    if unknown := [name for name in names or () if name not in MEASURES]:
        _stop(f"There is no measure called {unknown[0]}. There are: {', '.join(MEASURES)}.")
    typer.echo("| Measure | Result | Target | Met |\n|-|-|-|-|")
    for name in names or MEASURES:
        for row in MEASURES[name]():
            met = {True: "yes", False: "no", None: ""}[row.met]
            typer.echo(f"| {row.measure} | {row.figures} | {row.target} | {met} |")


@app.command()
def scenarios(
    folder: Annotated[
        Path | None,
        typer.Argument(exists=True, file_okay=False, help="YAML files, if not the project's own."),
    ] = None,
) -> None:
    """Play scenarios on the real engine, offline, and check which agents ran and what was written."""
    gc.disable()  # Until it has all been imported.
    from evals.scenarios import report

    raise typer.Exit(0 if report.main(folder, typer.echo) else 1)


def _print_scores(lines: Callable[[], Iterable[str]]) -> None:
    from evals.extraction import Unscorable

    try:
        for line in lines():
            typer.echo(line)
    except Unscorable as error:
        _stop(str(error))


def _settings(live: bool) -> "Settings":
    from bot.settings import BadSettings, Settings

    try:
        settings = Settings.load()
    except BadSettings as error:
        _stop(str(error))
    if live and not settings.has_claude:
        _stop("--live needs ANTHROPIC_API_KEY.")
    return settings if live else settings.offline()


def _stop(cause: str) -> NoReturn:
    typer.echo(cause, err=True)
    raise typer.Exit(1)


if __name__ == "__main__":
    app()

"""`python -m evals`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from agents.records import Mention
from agents.text import day
from bot.settings import BadSettings, Settings
from bot.text import printable
from bot.transcripts import Unreadable
from evals.extraction import Score, Unscorable, measure, meetings
from evals.series import Held, hold
from evals.speed.measures import MEASURES

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Live = Annotated[bool, typer.Option("--live", help="Ask Claude, which costs money.")]


@app.callback()
def main() -> None:
    """Measure Countersign."""


@app.command()
def extraction(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Transcripts, each with a NAME.labels.json.")
    ],
    live: Live = False,
    only: Annotated[str, typer.Option(metavar="GLOB", help="Score only meetings with such a name.")] = "*",
    misses: Annotated[bool, typer.Option("--misses", help="List what found no partner.")] = False,
) -> None:
    """Score the requirements, decisions and actions drawn from labelled meetings."""
    settings = _settings(live)
    try:
        labelled = meetings(folder, only or "*")
    except Unscorable as error:
        _stop(str(error))

    width = max(map(len, (*labelled, "Meeting")))
    typer.echo(f"{'Meeting':<{width}}  Items  Labels  Pairs  Recall  Precision    F1  Small talk")
    total = Score()
    for name, (transcript, labels) in labelled.items():
        try:
            score = measure(transcript, labels, settings)
        except Unreadable as error:
            _stop(f"{transcript.name}: {error}")
        except Unscorable as error:
            _stop(str(error))
        typer.echo(f"{name:<{width}}{_figures(score)}")
        if misses:
            _list_misses(score)
        total += score
    typer.echo(f"{'Total':<{width}}{_figures(total)}")
    typer.echo(f"Claude, ${total.cost_usd:.2f}" if live else "Offline rules")


@app.command()
def series(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="Transcripts, in order.")],
    live: Live = False,
) -> None:
    """Hold meetings a week apart, approving every card, and list what each repeats, changes and closes."""
    settings = _settings(live)
    counts: Counter[str] = Counter()
    cost = 0.0
    try:
        for meeting in hold(files, settings):
            typer.echo("\n".join(map(printable, _account(meeting))))
            counts.update(draft.verdict for draft in meeting.drafts)
            counts.update(closure.outcome for _, closure in meeting.closures)
            cost += meeting.cost_usd
    except (BadSettings, Unscorable) as error:
        _stop(str(error))
    for verdict, count in counts.most_common():
        typer.echo(f"{count:4}  {verdict}")
    typer.echo(f"Claude, ${cost:.2f}" if live else "Offline rules")


@app.command()
def speed(
    names: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(MEASURES)}.")] = None,
) -> None:
    """Measure speed against stand-ins that keep Slack's and Claude's pace. All of it takes ten minutes."""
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
    from evals.scenarios import report

    raise typer.Exit(0 if report.main(folder, typer.echo) else 1)


def _settings(live: bool) -> Settings:
    try:
        settings = Settings.load()
    except BadSettings as error:
        _stop(str(error))
    if live and not settings.anthropic_api_key:
        _stop("--live needs ANTHROPIC_API_KEY.")
    return settings if live else settings.model_copy(update={"anthropic_api_key": None})


def _account(meeting: Held) -> Iterator[str]:
    yield f"{meeting.name}, {day(meeting.date)}"
    for draft in meeting.drafts:
        yield f"  {draft.id} [{draft.verdict}] {draft.text}"
        yield from map(_mention, draft.mentions)
    for name, closure in meeting.closures:
        yield f"  {name} [{closure.outcome}] {closure.text}"
        yield from map(_mention, closure.mentions)
        yield from (f"      > {said.speaker or '?'}: {said.quote}" for said in closure.evidence)
    yield ""


def _mention(mention: Mention) -> str:
    return f"      {mention.relation} {mention.ref.id}: {mention.text}"


def _figures(score: Score) -> str:
    counts = f"{score.items:7}{score.labels:8}{len(score.pairs):7}"
    return f"{counts}{score.recall:8.2f}{score.precision:11.2f}{score.f1:6.2f}{len(score.small_talk):12}"


def _list_misses(score: Score) -> None:
    for label in score.missed:
        typer.echo(f"  missed at {label.evidence[0].start:.0f} s: {label.text}")
    for heading, items in (("unpaired", score.extra), ("small talk", score.small_talk)):
        for item in items:
            when = f" at {item.evidence[0].start:.0f} s" if item.evidence else ""
            typer.echo(f"  {heading} {item.kind}{when}: {item.text}")


def _stop(cause: str) -> NoReturn:
    typer.echo(cause, err=True)
    raise typer.Exit(1)


if __name__ == "__main__":
    app()

"""`python -m evals`."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from bot.settings import BadSettings, Settings
from bot.transcripts import Unreadable
from evals.extraction import Score, Unscorable, measure, meetings
from evals.speed.measures import MEASURES

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """Measure Countersign."""


@app.command()
def extraction(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Transcripts, each with a NAME.labels.json.")
    ],
    live: Annotated[bool, typer.Option("--live", help="Ask Claude, which costs money.")] = False,
    only: Annotated[str, typer.Option(metavar="GLOB", help="Score only meetings with such a name.")] = "*",
    misses: Annotated[bool, typer.Option("--misses", help="List what found no partner.")] = False,
) -> None:
    """Score the requirements, decisions and actions drawn from labelled meetings."""
    try:
        settings = Settings.load()
        labelled = meetings(folder, only or "*")
    except (BadSettings, Unscorable) as error:
        _stop(str(error))
    if not live:
        settings = settings.model_copy(update={"anthropic_api_key": None})
    elif not settings.anthropic_api_key:
        _stop("--live needs ANTHROPIC_API_KEY.")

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
def speed(
    names: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(MEASURES)}.")] = None,
) -> None:
    """Measure speed against stand-ins that keep Slack's and Claude's pace. All of it takes six minutes."""
    if unknown := [name for name in names or () if name not in MEASURES]:
        _stop(f"There is no measure called {unknown[0]}. There are: {', '.join(MEASURES)}.")
    typer.echo("| Measure | Result | Target | Met |\n|-|-|-|-|")
    for name in names or MEASURES:
        for row in MEASURES[name]():
            typer.echo(f"| {row.measure} | {row.figures} | {row.target} | {'yes' if row.met else 'no'} |")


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

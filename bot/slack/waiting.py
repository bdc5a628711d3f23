"""Tells people that steps are waiting for a failing service, and need nothing from them."""

from collections import defaultdict

from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack.blocks import Block


def causes(run: Run) -> list[str]:
    """A line for each cause, with the steps that wait for it."""
    titles = defaultdict(list)
    for step in run.steps():
        if step.waiting and step.says:
            titles[step.says.partition("\n")[0]].append(run.title(step))
    return [
        b.clip(f"⏳ {cause} I will keep trying, for up to a day: {', '.join(steps)}.", 500)
        for cause, steps in titles.items()
    ]


def notes(run: Run) -> list[Block]:
    return [b.context(b.plain(line)) for line in causes(run)[:3]]

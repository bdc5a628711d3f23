"""The form behind the recap's Reject, which asks what is wrong and marks only that."""

from agents.records.minutes import Minutes
from bot.engine.run import Refused
from bot.features.meetings.slack import lines
from bot.features.meetings.slack.layout import MeetingLayout
from bot.service import AlreadyDecided, SeenCard
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block
from bot.slack.forms import Invalid, checkboxes, field
from bot.slack.interactions import RunClick, RunSubmission

HINT = "Wrong means that the meeting did not settle it. For what is true but not worth keeping, use Skip."


def form(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        cards = MeetingLayout(run, click.services.layouts).recap.rejectable
        seen = {f"{view.row.name}:{view.shown}": view for view in cards}
    if not seen:
        raise Refused("Everything on the recap has been decided. Each line's menu has the way back.")
    whole = {value: "The summary" for value, view in seen.items() if isinstance(view.record, Minutes)}
    some = {
        value: lines.statement(view, click.run.held) for value, view in seen.items() if value not in whole
    }
    if len(seen) > 1:
        whole["all"] = "All of it"
    # Slack allows ten boxes in a field, which is as many as the recap has lines.
    groups = (("whole", "The recap", whole), ("lines", "These lines", some))
    fields = [field(name, label, checkboxes(boxes), optional=True) for name, label, boxes in groups if boxes]
    return modals.form(
        "What is wrong?", "Mark as wrong", "wrong", (click.run.id, *seen), [*fields, b.context(b.plain(HINT))]
    )


def save(form: RunSubmission) -> None:
    ticked = [value for values in form.values.values() if values for value in values.split(",")]
    if not ticked:
        raise Invalid(next(iter(form.values)), "Tick what is wrong.")
    refusals = []
    # The summary is first in the form's list. Marking a line withholds sentences, which changes the summary.
    for value in (one for one in form.value if one in ticked or "all" in ticked):
        try:
            form.service.decide(form.run, SeenCard(*value.split(":")), "rejected")
        except Refused as refusal:
            if not (isinstance(refusal, AlreadyDecided) and refusal.verdict == "rejected"):
                refusals.append(str(refusal))
    if refusals:
        raise Refused(" ".join((*refusals, "Any others that you ticked are marked as wrong.")))

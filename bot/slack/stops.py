"""A step that has failed, asks something or waits for a go-ahead, with the buttons that move it on."""

from collections.abc import Iterator

from agents.base import Checker
from agents.ship.installs import approval_of
from bot.engine.run import STOPPED, WORKING, Run
from bot.slack import blocks as b
from bot.slack.attachments import Attachment
from bot.slack.blocks import Block, Message
from bot.slack.parts import Part
from bot.store.tables import StepRow

SHOWN = 3500
"""The most characters of a step's words that a message has. A longer question is attached too."""


def stops(run: Run) -> Iterator[tuple[str, Part]]:
    """A step that needs a person gets a message of its own, since an edited one notifies nobody."""
    for step in run.attempts.values():
        failing = step.says and step.state in ("failed", *WORKING) and not step.waiting
        if failing and run.follows(run.legs[step.leg_id]):
            # The poll keeps trying these, and one message lasts until an attempt succeeds.
            yield f"stop {step.leg_id} {step.name}", Part(_stop(run, step))
        elif step.state in STOPPED and not (step.state == "failed" and isinstance(run.agent(step), Checker)):
            yield f"stop {step.leg_id} {step.name} {step.attempt}", Part(_stop(run, step))
            if step.state == "asking":
                yield from _whole(step, step.attempt, step.says or "")
        if step.question and step.remark and step.asked_by:
            asked = b.paragraph(
                b.words(f"{run.title(step)} asked: ", "bold"), b.words(b.clip(step.question, SHOWN))
            )
            answer = b.quote(b.user(step.asked_by), b.words(f": {step.remark}"))
            message = Message(f"{run.title(step)} has its answer.", [b.rich(asked, answer)])
            yield f"stop {step.leg_id} {step.name} {step.attempt - 1}", Part(message)
            yield from _whole(step, step.attempt - 1, step.question)


def _whole(step: StepRow, attempt: int, question: str) -> Iterator[tuple[str, Part]]:
    if len(question) > SHOWN:
        yield f"question {step.leg_id} {step.name} {attempt}", Part(Attachment("question.txt", question))


def _stop(run: Run, step: StepRow) -> Message:
    return Message(f"{_headline(run, step)} {step.says}", trouble(run, step))


def _headline(run: Run, step: StepRow) -> str:
    return {
        "skipped": "{}: not checked.",
        "failed": "❌ {} failed.",
        "asking": "❓ {} has a question.",
        "held": "⏸️ {} is waiting for your go-ahead.",
        "unsure": "❓ {}: check whether it arrived.",
    }[_shown_as(step)].format(run.title(step))


def _shown_as(step: StepRow) -> str:
    return "failed" if step.state in WORKING else step.state


def trouble(run: Run, step: StepRow) -> list[Block]:
    approval = approval_of(step.says or "") if step.state == "asking" else None
    by_reply = step.state == "asking" and not (run.row.thread or approval)
    hint = "\nReply in this thread, or press Answer." if by_reply else ""
    if step.state == "asking" and len(step.says or "") > SHOWN:
        hint += "\nOnly its start fits here. The whole text is attached below, and your answer covers it all."
    cause, _, output = b.clip(step.says or "", SHOWN).partition("\n\n")
    lead = b.paragraph(b.words(_headline(run, step), "bold"), b.words(f"\n{cause}"), b.words(hint, "italic"))
    text = b.rich(lead, *([b.code(output)] if output.strip() else []))
    target = (run.row.id, step.id)
    twice = "If the first request did arrive, this makes a second copy."
    buttons = {
        "failed": [b.button("Retry", "again", *target, style="primary")],
        "asking": [b.button("Answer", "answer", *target, style="primary")],
        "held": [b.button("Continue", "again", *target, style="primary")],
        "unsure": [
            b.button("Look again", "again", *target),
            b.button("Send it", "insist", *target, confirm=twice),
        ],
    }
    if approval:
        install = b.button("Install", "install", *target, approval, style="primary")
        buttons["asking"] = [install, b.button("Say what to do instead", "answer", *target)]
    if step.agent and run.long:
        buttons["failed"].append(b.button("Retry with a note", "redo", *target))
    if step.fixes:
        unfixed = "Nothing more is fixed. The pull request will list what stands, and wait for your approval."
        buttons["held"].append(b.button("Hand it over as it is", "waive", *target, confirm=unfixed))
    return [text, *b.actions(*buttons.get(_shown_as(step), []))]

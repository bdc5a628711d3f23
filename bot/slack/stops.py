"""Messages for steps that have stopped: they failed, asked a question, or wait for a go-ahead."""

from collections.abc import Callable, Sequence

from agents.base import Checker
from bot.engine.run import STOPPED, WORKING, Run
from bot.slack import blocks as b
from bot.slack.attachments import Attachment
from bot.slack.blocks import Block, Message
from bot.slack.parts import Part, Parts
from bot.store.tables import StepRow

TEXT_SHOWN = 3500
"""The most characters of a step's text that a message shows. A longer question is attached too."""
HEADLINES = {
    "skipped": "{}: not checked.",
    "failed": "❌ {} failed.",
    "asking": "❓ {} has a question.",
    "held": "⏸️ {} is waiting for your go-ahead.",
    "unsure": "❓ {}: check whether it arrived.",
}


def messages(run: Run, draw_step: Callable[[StepRow], list[Block]]) -> Parts:
    """Give each step that needs a person a message of its own, since an edited one notifies nobody."""

    def stopped(step: StepRow) -> Part:
        return Part(Message(f"{_headline(run, step)} {step.says}", draw_step(step)))

    parts = Parts()
    for step in run.attempts.values():
        name = f"stop {step.leg_id} {step.name}"
        failing = step.says and step.state in ("failed", *WORKING) and not step.waiting
        if failing and run.follows(run.legs[step.leg_id]):
            # The poll keeps trying these, so one message lasts until an attempt succeeds.
            parts[name] = stopped(step)
        elif step.state in STOPPED and not (step.state == "failed" and isinstance(run.agent(step), Checker)):
            parts[f"{name} {step.attempt}"] = stopped(step)
            if step.state == "asking":
                parts |= _long_question(step, step.attempt, step.says or "")
        if step.question and step.remark and step.asked_by:
            # The attempt that has the answer takes over the message of the attempt that asked.
            title = run.title(step)
            asked = b.paragraph(
                b.words(f"{title} asked: ", "bold"), b.words(b.clip(step.question, TEXT_SHOWN))
            )
            answer = b.quote(b.user(step.asked_by), b.words(f": {step.remark}"))
            message = Message(f"{title} has its answer.", [b.rich(asked, answer)])
            parts[f"{name} {step.attempt - 1}"] = Part(message)
            parts |= _long_question(step, step.attempt - 1, step.question)
    return parts


def draw(run: Run, step: StepRow, controls: Sequence[Block], invite_reply: bool = True) -> list[Block]:
    hint = ""
    if step.state == "asking" and invite_reply and not run.row.thread:
        hint += "\nReply in this thread, or press Answer."
    if step.state == "asking" and len(step.says or "") > TEXT_SHOWN:
        hint += "\nOnly its start fits here. The whole text is attached below, and your answer covers it all."
    cause, _, output = b.clip(step.says or "", TEXT_SHOWN).partition("\n\n")
    lead = b.paragraph(b.words(_headline(run, step), "bold"), b.words(f"\n{cause}"), b.words(hint, "italic"))
    return [b.rich(lead, *([b.code(output)] if output.strip() else [])), *b.actions(*controls)]


def buttons(step: StepRow) -> list[Block]:
    target = (step.run_id, step.id)
    match shown_state(step):
        case "failed":
            return [b.button("Retry", "again", *target, style="primary")]
        case "asking":
            return [b.button("Answer", "answer", *target, style="primary")]
        case "held":
            return [b.button("Continue", "again", *target, style="primary")]
        case "unsure":
            risk = "If the first request did arrive, this makes a second copy."
            return [
                b.button("Look again", "again", *target),
                b.button("Send it", "insist", *target, confirm=risk),
            ]
    return []


def shown_state(step: StepRow) -> str:
    """Return the state that its message shows. A step that the poll is trying again still shows as failed."""
    return "failed" if step.state in WORKING else step.state


def _headline(run: Run, step: StepRow) -> str:
    return HEADLINES[shown_state(step)].format(run.title(step))


def _long_question(step: StepRow, attempt: int, question: str) -> Parts:
    if len(question) <= TEXT_SHOWN:
        return {}
    return {f"question {step.leg_id} {step.name} {attempt}": Part(Attachment("question.txt", question))}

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
ATTACHED = "\nOnly its start fits here. The whole text is attached below, and your answer covers it all."
HEADLINES = {
    "skipped": "{}: not checked.",
    "failed": "❌ {} failed.",
    "asking": "❓ {} has a question.",
    "held": "⏸️ {} is waiting for your go-ahead.",
    "unsure": "❓ {}: check whether it arrived.",
}

DrawStep = Callable[[StepRow], list[Block]]


def messages(run: Run, draw_step: DrawStep, draw_answered: DrawStep) -> Parts:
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
            message = Message(f"{run.title(step)} has its answer.", draw_answered(step))
            parts[f"{name} {step.attempt - 1}"] = Part(message)
            parts |= _long_question(step, step.attempt - 1, step.question)
    return parts


def draw(run: Run, step: StepRow, controls: Sequence[Block]) -> list[Block]:
    lead = [b.words(_headline(run, step), "bold"), b.words(f"\n{_prose_of(step.says or '')}")]
    if step.state == "asking" and not run.row.thread:
        lead.append(b.words("\nReply in this thread, or press Answer.", "italic"))
    return under(lead, step, controls)


def under(lead: Sequence[Block], step: StepRow, controls: Sequence[Block]) -> list[Block]:
    """Draw a step's output and its controls under these opening words."""
    says = step.says or ""
    cut = step.state == "asking" and len(says) > TEXT_SHOWN
    words = b.paragraph(*lead, b.words(ATTACHED if cut else "", "italic"))
    return [b.rich(words, *output_of(says)), *b.actions(*controls)]


def draw_answered(run: Run, step: StepRow) -> list[Block]:
    """Draw the question that an earlier attempt at the step asked, with its answer."""
    question = step.question or ""
    asked = b.paragraph(b.words(f"{run.title(step)} asked: ", "bold"), b.words(_prose_of(question)))
    answer = b.quote(b.user(step.asked_by or ""), b.words(f": {step.remark}"))
    return [b.rich(asked, *output_of(question), answer)]


def output_of(text: str) -> list[Block]:
    """Draw what follows the first blank line of a step's text, as code."""
    output = b.clip(text, TEXT_SHOWN).partition("\n\n")[2]
    return [b.code(output)] if output.strip() else []


def _prose_of(text: str) -> str:
    return b.clip(text, TEXT_SHOWN).partition("\n\n")[0]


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

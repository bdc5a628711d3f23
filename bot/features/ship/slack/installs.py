"""The message in which a step asks to install dependencies, before and after a person agrees."""

from agents.repositories.installs import RISK
from bot.slack import blocks as b
from bot.slack import stops
from bot.slack.blocks import Block
from bot.store.tables import StepRow


def request(step: StepRow, approval: str) -> list[Block]:
    """Draw the change and its buttons. Install gives the answer that a terminal asks people to type."""
    target = (step.run_id, step.id)
    install = b.button("Install", "install", *target, approval, style="primary")
    instead = b.button("Say what to do instead", "answer", *target)
    lead = (b.words("❓ Install these dependencies?", "bold"), b.words(f"\n{RISK}"))
    return stops.under(lead, step, [install, instead])


def approved(question: str, by: str) -> list[Block]:
    lead = b.paragraph(b.words("✅ "), b.user(by), b.words(" allowed these dependencies to be installed."))
    return [b.rich(lead, *stops.output_of(question))]

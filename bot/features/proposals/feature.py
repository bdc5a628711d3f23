"""Declares proposals: how an agent has one drafted."""

from agents.interfaces.proposals import Proposals
from agents.records.inquiry import Inquiry
from bot.engine.context import StepContext
from bot.features import Feature
from bot.features.proposals.asking import Asking
from bot.features.proposals.drafting import Drafter
from bot.service import Service


def _drafter(ctx: StepContext) -> Drafter:
    inquiry = ctx.run.subject
    assert isinstance(inquiry, Inquiry)
    return Drafter(Asking(ctx.use(Service), inquiry, ctx.run_row))


FEATURE = Feature(interfaces={Proposals: _drafter})

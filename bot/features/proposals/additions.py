"""Drafts the addition of an item, with a meeting's lines as its evidence or else the person's own message."""

from collections.abc import Sequence

from agents.interfaces.proposals import AddRequest
from agents.records import Fact
from agents.records.item import Item
from agents.records.minutes import Action
from agents.records.proposal import Add, Suggest
from agents.records.transcript import Evidence, Transcript
from agents.text.credentials import masked
from agents.text.figures import unsaid
from agents.text.speech import substance
from bot.engine.editable import addable
from bot.engine.run import Refused
from bot.features.proposals import wording
from bot.features.proposals.asking import Asking


def addition(asking: Asking, wanted: AddRequest, named_channel: str, number: int) -> Add | Suggest:
    kind = asking.service.engine.routing.kinds[wanted.kind]
    assignment = asking.assignment(wanted)
    if assignment and kind is not Action:
        raise Refused("Only an action has an owner or a date.")
    item = kind.model_validate({"text": masked(" ".join(wanted.text.split())), **assignment})
    assert isinstance(item, Item)
    heading = f"Add {'an' if kind is Action else 'a'} {kind.kind}"
    facts: list[Fact] = [(item.text,)]
    facts += [(f"{wording.LABELS[n]}: {wording.spelled_value(n, value)}",) for n, value in assignment.items()]

    meeting, home = asking.meeting(wanted.meeting) if wanted.meeting else (None, None)
    if meeting and home:
        with asking.service.view(home) as run:
            transcript = run.transcript() if kind in addable(run) else None
        evidence = transcript.cite(wanted.lines)[: wording.QUOTES] if transcript else ()
        if _bears_out(evidence, item.text):
            return Add(
                heading=heading,
                facts=(*facts, ("Said in ", meeting.cite, ":"), *wording.quotes(evidence)),
                effect=f"The {kind.kind} then needs approving, in the meeting's thread.",
                targets=(meeting,),
                kind=kind.kind,
                values=item.model_copy(update={"evidence": evidence}).model_dump(mode="json"),
            )

    channel, where = asking.channel(named_channel, home.channel if home else None)
    name = asking.service.engine.frontend.name_of(asking.service.user)
    # The latest may only be a reply to the bot, such as a channel's name.
    said = max(asking.messages, key=lambda one: len(substance(one) & substance(item.text)))
    (message,) = Transcript.of_message(name, said).cite([1])
    return Suggest(
        heading=heading,
        facts=(*facts, (f"Its evidence is {name}'s message, and no meeting's words: “{message.quote}”",)),
        effect=f"The {kind.kind} is posted in {where} with that message, is compared with the record, "
        "and then needs approving.",
        channel=channel,
        day=asking.today,
        thread=asking.run.thread if channel == asking.run.channel else None,
        origin=f"proposal {asking.run.id} {number}",
        kind=kind.kind,
        values=item.model_copy(update={"evidence": (message,)}).model_dump(mode="json"),
    )


def _bears_out(evidence: Sequence[Evidence], text: str) -> bool:
    """Return whether the lines have the statement's figures, and a third of its words."""
    said, words = " ".join(one.quote for one in evidence), substance(text)
    return bool(evidence) and not unsaid(text, said) and 3 * len(words & substance(said)) >= len(words)

"""The bot's greeting and its help."""

from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.services import SlackServices

HOW = (
    "*Drop a meeting transcript in a channel that I am in.* I reply with a recap of its decisions, actions "
    "and requirements, each with the words it came from. Nothing counts until one of you approves it."
)
TALK = (
    "*Ask me about the record, or tell me what to change,* by mentioning me or in a direct message. A change "
    "is only a card until someone presses Apply."
)
EXAMPLES = (
    "Here I cover all the channels that we are both in, and only you see my answers. Try:\n"
    "•  `mine`, `open`, `status` or an id such as `REQ-007`\n"
    "•  What did we decide about exports?\n"
    "•  ACT-004 is Sam's, due Friday\n"
    "`/countersign help` lists my commands."
)
HELP = {
    70: "`/countersign status`  this channel's meetings, what they wait for, and how the agents fare",
    130: "`/countersign run`  try one agent alone, on text that you paste",
    140: "`/countersign forget`  erase a meeting's transcript and drafts",
}
"""The shared commands' lines, numbered like those in `SlackFeature.help`. Shortcuts follow the commands."""
AFTER_COMMANDS = 200


def greeting(services: SlackServices) -> Message:
    more = b.context(
        b.ours(
            "If I am unsure of a file, I ask first. I also make pull requests: `/countersign help` says how."
        )
    )
    return Message("Drop a meeting transcript here.", [*_introduction(), _privacy(services), more])


def direct_greeting(services: SlackServices) -> Message:
    return Message("Ask me about the record.", [b.section(b.ours(f"{TALK}\n{EXAMPLES}")), _privacy(services)])


def help_message(services: SlackServices) -> Message:
    lines = HELP | {AFTER_COMMANDS: _if_taken(services)}
    for feature in services.features:
        assert lines.keys().isdisjoint(feature.help), "Two lines of help have the same number."
        lines |= feature.help
    listing = "\n".join(lines[number] for number in sorted(lines))
    blocks = [*_introduction(), b.section(b.ours(listing)), _privacy(services)]
    return Message("How to use Countersign", blocks)


def _introduction() -> list[Block]:
    return [b.section(b.ours(HOW)), b.section(b.ours(TALK))]


def _if_taken(services: SlackServices) -> str:
    names = sorted(short.name for feature in services.features for short in feature.short_commands)
    short = " or ".join(f"`{name}`" for name in names)
    long = " or ".join(f"`/countersign {name.removeprefix('/')}`" for name in names)
    return f"If {short} is another app's here, type {long}."


def _privacy(services: SlackServices) -> Block:
    if services.engine.claude is None:
        return b.context(b.plain("I have no Anthropic key, so I use plain rules, which miss a lot."))
    return b.context(b.plain("Transcripts, and what you ask me, are sent to Anthropic's Claude."))

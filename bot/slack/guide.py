"""What the bot says about itself."""

from bot.slack import blocks as b
from bot.slack.blocks import Block, Message

HOW = (
    "*Drop a meeting transcript in a channel that I am in.* I draft its minutes, requirements, decisions and "
    "actions in a thread, each with the words it came from. Nothing counts until one of you approves it."
)
COMMANDS = (
    "`/ship TASK-1234`  plan, write, review and test a change, and open its pull request\n"
    "`/standup`  join this channel's stand-up, or answer it; `/standup help` says more\n"
    "`/countersign ask QUESTION`  an answer from the record, with sources. Mentioning me works too\n"
    "`/countersign digest`  what waits on whom, and what has changed; add `weekly` for the week\n"
    "`/countersign brief`  what was promised, delivered and still open; add `coach` or `client`\n"
    "`/countersign schedule`  when digests, alerts and briefings come\n"
    "`/countersign status`  this channel's meetings, what they wait for, and how the agents fare\n"
    "`/countersign why REQ-007`  trace a record, ticket, ADR or pull request to what was said\n"
    "`/countersign why`  the project's gaps, and its reports\n"
    "`/countersign experiment`  open a decision that waits for results, or see how they stand\n"
    "`/countersign prompts`  the wording in force for each agent, what waits, and Roll back\n"
    "`/countersign review #12`  review a pull request that I passed over, such as an old one or a draft\n"
    "`/countersign run`  try one agent alone, on text that you paste\n"
    "`/countersign forget`  erase a meeting's transcript and drafts\n"
    "If `/ship` or `/standup` is another app's here, type `/countersign ship` or `/countersign standup`.\n"
    "If I passed over a file, choose *Read as a transcript* in its message's menu.\n"
    "To put what a thread decided on record, choose *Log a decision* in the same menu.\n"
    "If something is broken, or a card is wrong, choose *Report a bug* there.\n"
    "To check a CSV or JSON file against the open decisions, choose *Attach as results* there."
)


def greeting(offline: bool) -> Message:
    more = b.context(
        b.ours("I leave other files alone. I also make pull requests: `/countersign help` says how.")
    )
    return Message("Drop a meeting transcript here.", [b.section(b.ours(HOW)), _privacy(offline), more])


def manual(offline: bool) -> Message:
    blocks = [b.section(b.ours(HOW)), b.section(b.ours(COMMANDS)), _privacy(offline)]
    return Message("How to use Countersign", blocks)


def _privacy(offline: bool) -> Block:
    if offline:
        return b.context(b.plain("I have no Anthropic key, so I use plain rules, which miss a lot."))
    return b.context(b.plain("Transcripts dropped here are sent to Anthropic's Claude."))

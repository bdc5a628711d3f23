"""`/countersign token`, which makes, lists and revokes the sender's own tokens."""

import datetime as dt
import json
import shlex

from agents.text import counted, day
from bot.engine.run import Refused
from bot.features.tokens import tokens
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.commands import COMMAND, Command
from bot.slack.feature import SlackFeature
from bot.slack.interactions import Click, PersonalButton
from bot.slack.services import SlackServices
from bot.store.tables import TokenRow

VERB = "token"
REVOKE = "revoke_token"
USAGE = f"Type {COMMAND} {VERB}, alone or followed by new NAME, list, revoke NUMBER or revoke all."
OFF = (
    "Coding agents can't connect yet. Whoever runs me can turn that on by setting COUNTERSIGN_MCP_URL, "
    "or can use countersign mcp on my machine."
)


def on_command(services: SlackServices, command: Command) -> Message:
    service = services.service(command.user, None)
    word, rest = command.shift()
    match word.lower(), rest.text.lower():
        case "" | "new", _:
            return _new(services, service, rest.text)
        case "list" | "revoke", "":
            return _listing(services, service)
        case "revoke", "all":
            return b.notice(f"Revoked {counted(tokens.revoke(service, None), 'token')}.")
        case "revoke", number if number.isdecimal():
            return _revoke(service, int(number))
    raise Refused(USAGE)


def on_revoke(click: Click) -> None:
    click.reply(_revoke(click.service, int(click.value[0])))


def _new(services: SlackServices, service: Service, name: str) -> Message:
    if not (url := services.engine.settings.countersign_mcp_url):
        raise Refused(OFF)
    token, secret = tokens.make(service, name)
    header = f"Authorization: Bearer {secret}"
    claude = (
        f"claude mcp add --scope user --transport http countersign {shlex.quote(url)} --header '{header}'"
    )
    cursor = {"mcpServers": {"countersign": {"url": url, "headers": {"Authorization": f"Bearer {secret}"}}}}
    lead = "Copy your token now: I can't show it again."
    about = "With it, a coding agent reads what you can read, and proposes in your name. It can't approve."
    steps = b.rich(
        b.paragraph(b.words(lead, "bold"), b.words(f" {about}")),
        b.paragraph(b.words("For Claude Code, run:")),
        _unmasked_code(claude),
        b.paragraph(b.words("For Cursor, add this to ~/.cursor/mcp.json:")),
        _unmasked_code(json.dumps(cursor)),
    )
    return Message(lead, [steps, _line(services, token)])


def _listing(services: SlackServices, service: Service) -> Message:
    if not (own := tokens.own(service)):
        return b.notice(f"You have no tokens. {COMMAND} {VERB} makes one.")
    return Message(f"You have {counted(len(own), 'token')}.", [_line(services, token) for token in own])


def _revoke(service: Service, number: int) -> Message:
    if not tokens.revoke(service, number):
        raise Refused(f"You have no token {number}. {COMMAND} {VERB} list shows yours.")
    return b.notice(f"Token {number} is revoked.")


def _line(services: SlackServices, token: TokenRow) -> Block:
    zone = services.members.users.get(token.user).zone

    def on(moment: float) -> str:
        return day(dt.datetime.fromtimestamp(moment, zone).date())

    used = f"last used {on(token.counted_since)}" if token.counted_since else "never used"
    facts = filter(None, (f"Token {token.id}", token.name, used, f"expires {on(token.expires)}"))
    return b.section(b.plain(" · ".join(facts)), b.button("Revoke", REVOKE, token.id, style="danger"))


def _unmasked_code(text: str) -> Block:
    """Return a code block that keeps its token, which `blocks.code` would mask."""
    return b.code("") | {"elements": [{"type": "text", "text": text}]}


SLACK = SlackFeature(
    verbs={VERB: on_command},
    direct_verbs=[VERB],
    help={125: "`/countersign token`  connect Claude Code or Cursor to the record; also `list` and `revoke`"},
    buttons={REVOKE: PersonalButton(on_revoke)},
)

"""The button and the command that turn a person's messages about their actions off and on."""

from bot.engine.run import Refused
from bot.features.actions import switch
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.commands import COMMAND, Command
from bot.slack.interactions import Click
from bot.slack.services import SlackServices

VERB = "messages"
WORDS = {"on": True, "off": False}


def switch_button(is_on: bool, *shown_in: int) -> Block:
    """Return the button that changes the switch from how it is. It carries the run whose message it is on."""
    label, word = (
        ("Turn off these messages", "off")
        if is_on
        else ("Turn on these messages" if shown_in else "Turn on", "on")
    )
    return b.button(label, VERB, word, *shown_in)


def state(is_on: bool) -> Message:
    """Say how the switch is, with the button that changes it."""
    text = "I message you about your actions, in your working hours."
    if not is_on:
        text = "I send you no messages about your actions. They are still on my Home tab."
    return Message(text, [b.section(b.plain(text), switch_button(is_on))])


def on_click(click: Click) -> None:
    switch.turn(click.service, on := WORDS[click.value[0]], [int(run) for run in click.value[1:]])
    click.reply(state(on))


def on_command(services: SlackServices, command: Command) -> Message:
    if word := command.text.lower():
        if word not in WORDS:
            raise Refused(f"Type {COMMAND} {VERB} on, or {COMMAND} {VERB} off.")
        switch.turn(services.service(command.user, command.channel), WORDS[word])
    with services.engine.database.read() as session:
        return state(switch.is_on(session, command.user))

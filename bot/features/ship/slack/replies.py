"""Takes a reply in the thread of a branch that is pushed, or waits to be, as feedback on it."""

from bot.events.requests import ThreadReply
from bot.features.ship import feedback
from bot.features.ship.runs import waiting_pull
from bot.slack.message_text import plain_text
from bot.slack.services import SlackServices


def take_as_feedback(services: SlackServices, key: str, reply: ThreadReply) -> str:
    """Put the reply on the Fix these card, and return what to tell its author."""
    if not services.service(reply.by, reply.channel).may_suggest():
        return "The agents did not see that: only full members of this workspace can ask for a fix."
    author = services.engine.frontend.name_of(reply.by)
    point = f"{author}, in Slack: {plain_text(services, reply.text)}"
    card = feedback.add_reply(services.engine, reply.run, key, reply.by, point)
    with services.engine.view(reply.run) as run:
        until = f"{pull.name} is pushed" if (pull := waiting_pull(run)) else "the earlier work is settled"
    where = f"That is on {card}" if card else f"That will go on a card here once {until}"
    unseen = " The agents can't open attachments, so paste what matters as text." * reply.has_files
    return f"{where}. Nothing is changed until an approver presses Fix these.{unseen}"

"""A coding agent's question in Slack: its card, and the replies that go back to the agent."""

from agents.records.agent_question import AgentQuestion
from bot.engine.run import Run
from bot.events.requests import ThreadReply
from bot.features.coding.outcomes import replies
from bot.slack import blocks as b
from bot.slack import status
from bot.slack.blocks import Message
from bot.slack.feature import SlackFeature
from bot.slack.layouts import Layout
from bot.slack.message_text import plain_text
from bot.slack.services import SlackServices
from bot.slack.thread_replies import ReplyHandler

HOW = "The agent can read what approvers reply in this thread. Nothing here goes on record."


class QuestionLayout(Layout):
    def headline(self) -> str:
        if inactive := status.inactive_headline(self.run):
            return inactive
        if replies(self.run):
            return "✅ A coding agent's question has a reply."
        return "❓ Reply in this thread to answer a coding agent."

    def status(self) -> Message:
        run, headline = self.run, self.headline()
        question = run.read(run.subject)
        if run.row.state == "forgotten" or not isinstance(question, AgentQuestion):
            return b.notice(headline)
        about = f"{run.subject.name}  ·  Asked by a coding agent for {question.sender}"
        words = b.rich(b.paragraph(b.words(headline, "bold")), b.quote(b.words(question.text)))
        return Message(
            f"{about}: {question.text}", [b.context(b.plain(about)), words, b.context(b.plain(HOW))]
        )


def _is_question(run: Run) -> bool:
    return run.subject.kind == AgentQuestion.kind and run.row.state == "active"


def _pass_on(services: SlackServices, key: str, reply: ThreadReply) -> str:
    service = services.service(reply.by, reply.channel)
    if not service.may_approve():
        return "The coding agent won't see that: only someone who may approve here can answer it."
    service.reply(services.run(reply.run), key, plain_text(services, reply.text))
    unseen = " It can't open attachments, so paste what matters as text." if reply.has_files else ""
    return f"The coding agent gets that when it next checks. To correct it, reply again.{unseen}"


SLACK = SlackFeature(layouts={AgentQuestion: QuestionLayout}, replies=[ReplyHandler(_is_question, _pass_on)])

"""Conversation in Slack: by command, by mention, in threads and in the bot's DM."""

from agents.records.inquiry import Inquiry
from bot.features.ask.slack import listening, listing, questions
from bot.features.ask.slack.layout import InquiryLayout
from bot.slack.feature import SlackFeature

SLACK = SlackFeature(
    layouts={Inquiry: InquiryLayout},
    verbs={"ask": questions.on_command, "list": listing.on_command},
    direct_verbs=["ask", "list"],
    help={
        30: "`/countersign ask QUESTION`  an answer from the record, or a change to apply. "
        "Mentioning me or messaging me works too",
        32: "`/countersign list [KIND] [mine|open|P0…]`  an exact list, such as `list actions mine open`",
    },
    run_agent=questions.run_agent,
    events={"app_mention": listening.on_mention, "message": listening.on_message},
    handlers=[questions.HANDLER],
)

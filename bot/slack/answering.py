from bot.slack.private_replies import Reply as Tell
from bot.slack.private_replies import confirm_saved as confirm
from bot.slack.private_replies import error_message as explanation
from bot.slack.private_replies import replying_privately as replying
from bot.slack.private_replies import reporting_errors as explaining
from bot.slack.private_replies import thread_in_view as thread_in_view

__all__ = ["Tell", "confirm", "explaining", "explanation", "replying", "thread_in_view"]

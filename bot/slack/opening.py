from bot.slack.modal_opening import TITLE as TITLE
from bot.slack.modal_opening import open_modal as open_modal

__all__ = ["TITLE", "open_modal"]

"""Declares meetings: forgetting the runs of a deleted file, and the policies for their records."""

from bot.events.handlers import Handler
from bot.events.requests import Deletion
from bot.features import Feature
from bot.features.meetings.assumed_date import AssumedDatePolicy
from bot.features.meetings.deleted_files import on_deletion
from bot.features.meetings.glossary import GlossaryPolicy
from bot.features.meetings.history import HistoryPolicy
from bot.features.meetings.policy import DiscussionPolicy
from bot.features.meetings.summary import SummaryPolicy
from bot.features.meetings.title import TitlePolicy

FEATURE = Feature(
    handlers=[Handler(Deletion, on_deletion)],
    policies=[
        AssumedDatePolicy(),
        DiscussionPolicy(),
        GlossaryPolicy(),
        HistoryPolicy(),
        SummaryPolicy(),
        TitlePolicy(),
    ],
)

"""Declares meetings: forgetting the runs of a deleted file, and the policy for logged decisions."""

from bot.events.handlers import Handler
from bot.events.requests import Deletion
from bot.features import Feature
from bot.features.meetings.deleted_files import on_deletion
from bot.features.meetings.policy import DiscussionPolicy

FEATURE = Feature(handlers=[Handler(Deletion, on_deletion)], policies=[DiscussionPolicy()])

"""Tells meetings from other files, none of which may reach a model unless a person asks."""

from bot.transcripts.detection.other_files import is_email, other_kind
from bot.transcripts.detection.unnamed import is_monologue, is_timed_talk
from bot.transcripts.detection.verdicts import is_meeting, is_speech, is_speech_after_all, may_be_meeting

__all__ = [
    "is_email",
    "is_meeting",
    "is_monologue",
    "is_speech",
    "is_speech_after_all",
    "is_timed_talk",
    "may_be_meeting",
    "other_kind",
]

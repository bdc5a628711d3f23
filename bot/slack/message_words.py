from bot.slack.message_text import as_transcript as as_transcript
from bot.slack.message_text import controls_of as controls_of
from bot.slack.message_text import full_text as words_of
from bot.slack.message_text import is_from_person as is_from_person
from bot.slack.message_text import plain_text as as_read
from bot.slack.message_text import warn_authors_of_credentials as tell_authors_of_credentials

__all__ = [
    "as_read",
    "as_transcript",
    "controls_of",
    "is_from_person",
    "tell_authors_of_credentials",
    "words_of",
]

"""Tells what people say to each other from what documents and programs write. It knows mostly English."""

import re

_ASSENT = r"(?:yes|yeah|yep|ok|okay|agreed?|sure|right|fine|great|sounds|will do|ja|oui|sí|sim)(?![\w-])"
_PERSONAL = re.compile(r"\bI(?:['’]\w| [a-z])|(?:^|[.,] )i[ '’]")
_QUESTION = re.compile(r"[?؟](?!\S)|？")
_REPLY = re.compile(
    rf"{_QUESTION.pattern}|{_PERSONAL.pattern}"
    rf"|(?i:(?:^|[.,] )(?:no[,.]|{_ASSENT}|(?:thanks?|hi|hello|hey|sorry|um|uh|let['’]?s)(?![\w-])))"
)
_TALK = re.compile(
    rf"{_REPLY.pattern}|(?i:\b(?:we|you|my|me|our|should|must|needs?|ich|wir|je|nous|yo|vamos|noi|wij"
    r"|(?:mon|tues|wednes|thurs|fri)day|today|tomorrow|next week)\b)"
)


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(text))


def asks(text: str) -> bool:
    return bool(_QUESTION.search(text))


def agrees(text: str) -> bool:
    return bool(re.match(_ASSENT, text, re.I))


def is_reply(text: str) -> bool:
    """Return whether the text has words that one person says to another."""
    return bool(_REPLY.search(text))


def is_talk(text: str) -> bool:
    """Return whether the text has words of a reply, or others that a document may use as well."""
    return bool(_TALK.search(text))

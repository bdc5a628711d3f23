"""Whether rows that are laid out like speech also sound like it. Asked only of files nobody pointed at."""

import re
from collections.abc import Sequence
from itertools import groupby

from bot.transcripts import markup, names
from bot.transcripts.lines import ends_sentence
from bot.transcripts.turns import Turn

_ASSENT = r"(?:yes|yeah|yep|ok|okay|agreed?|sure|right|fine|great|sounds|will do|ja|oui|sí|sim)(?![\w-])"
# Words that one person says to another, then words that a document may use as well.
_REPLY = re.compile(
    r"[?？](?!\S)|\bI(?:['’]\w| [a-z])"
    rf"|(?i:(?:^|[.,] )(?:i |i['’]|no[,.]|{_ASSENT}|(?:thanks?|hi|hello|hey|sorry|um|uh|let['’]?s)(?![\w-])))"
)
_TALK = re.compile(
    rf"{_REPLY.pattern}|(?i:\b(?:we|you|my|me|our|should|must|needs?|ich|wir|je|nous|yo|vamos|noi|wij"
    r"|(?:mon|tues|wednes|thurs|fri)day|today|tomorrow|next week)\b)"
)
_DIARISED = re.compile(r"speaker[ _]?\w{1,2}", re.I)
# Labels that may be a speaker's in a known layout, but are more often a program's or a section's.
_THINGS = re.compile(
    r"q|a|user|assistant|system|human|ai|bot|server|client|kernel|database|db|app|api|web|request|response"
    r"|(?:main|pool|thread|worker|scheduler|job|node)[-_ \d]{0,12}"
    r"|.{0,80}[a-z](?:\[\d+\]|[._]\w[^\W_]*+_\w++)"
    r"|make|gcc|npm|pip|git|install|setup|run|build|test|deploy|help|confirm|cancel|success|failure"
    r"|scenario|feature|given|then|and|but|good|bad|try|keep|start|stop|before|after|why|what|how|who"
    r"|welcome|keynote|lunch|break|\w{4,}(?:tion|sion|ment|ness|ity|ance|ency)s?",
    re.I,
)


def is_talk(text: str) -> bool:
    return bool(_TALK.search(text))


def is_speech(turns: Sequence[Turn]) -> bool:
    """Enough for a tool's layout that a log or a table has only by chance."""
    spoken = (ends_sentence(turn.text) or is_talk(turn.text[:300]) for turn in turns)
    return not _mostly_things(turns) and sum(spoken) >= len(turns) / 10


def is_conversation(turns: Sequence[Turn], rows: Sequence[str]) -> bool:
    """People take turns, and they talk like people. The fewer the turns, the plainer that has to be."""
    turns = [turn for turn in turns if turn.speaker and any(turn.rows) and not _is_form_field(turn)]
    speakers = [turn.speaker or "" for turn in turns]
    filled = sum(map(bool, rows))
    if not turns or sum(len(turn.rows) for turn in turns) < filled * 0.2 or _mostly_things(turns):
        return False
    openings = [next(filter(None, turn.rows))[:300] for turn in turns]
    talk = sum(map(is_talk, openings)) / len(turns)
    answered = any(map(_REPLY.search, openings))
    comes_back = len(list(groupby(speakers))) - len(set(speakers))
    if markup.has_code_block(rows) and not (comes_back and answered and talk >= 0.5):
        return False
    if all(map(_DIARISED.fullmatch, speakers)):
        return True
    if comes_back >= max(len(set(speakers)), 3) and talk >= 0.4 and answered:
        return filled <= 25 * len(turns)
    if len(turns) < 2 or filled > 3 * len(turns) + 6:
        return False
    capitals = sum(not name[0].islower() for name in speakers) >= len(turns) / 2
    sentences = sum(map(_is_sentence, turns)) >= len(turns) * 0.7
    if comes_back >= len(set(speakers)) / 4:
        return talk >= 0.3 or (capitals and sentences)
    agreed = any(re.match(_ASSENT, opening, re.I) for opening in openings[1:])
    return talk >= 0.5 and (agreed or (capitals and (answered or sentences)))


def _mostly_things(turns: Sequence[Turn]) -> bool:
    things = [turn.speaker for turn in turns if turn.speaker and _THINGS.fullmatch(turn.speaker)]
    lettered = {"A", "B"} <= {turn.speaker for turn in turns}
    return len(things) > len(turns) * 0.6 and not lettered


def _is_form_field(turn: Turn) -> bool:
    """`Binary compatible: Yes` answers nobody."""
    label = turn.speaker or ""
    return turn.rows[0].startswith(("Yes", "No")) and not (label.islower() or names.looks_like_name(label))


def _is_sentence(turn: Turn) -> bool:
    text = turn.text.strip()
    return ends_sentence(text) and not text[0].islower()

"""Tells transcripts from logs, code, settings and documents, which have colons and times too.

None of those may reach a model unless a person asks.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from bot.transcripts import labels, markup, names
from bot.transcripts.text import ends_sentence
from bot.transcripts.turns import Turn

_MAIL_FIELD = re.compile(r"(From|To|Cc|Sent|Subject|Message-ID|MIME-Version): ", re.I)
_SALUTATION = re.compile(r"(?:hi|hello|hey|dear)\b[^:,.]{0,30},", re.I)
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)"
_ROWS = {
    "a log": re.compile(
        rf"(?:\S+\s+){{0,4}}\W?{_LEVEL}\b|\W?(?i:{_LEVEL})[:\]]"
        r"|\W?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d|\w{3} +\d\d? \d\d:\d\d:\d\d "
        r"|\d+\.\d+\.\d+\.\d+ |\[ *\d+\.\d+\] "
        r"|Traceback \(|\s+File \"|\s+at \S+ ?\(|[\w.]+(?:Error|Exception)\b|npm (?:ERR|WARN)"
    ),
    "source code": re.compile(
        r"\s*+(?:(?:def|class|fn|func|function|const|let|var|public|private|if|for|while|with|elif) "
        r"[^(={]*[(={].*[:{;)]$"
        r"|(?:import|package|use|return) [\w.:\"]+;?$|from \S+ import |class \w+:"
        r"|#include|#!/|//|/\*|@\w+[.(]"
        r"|(?:SELECT|INSERT|CREATE|UPDATE|FROM|WHERE) |[\w.\[\]]+(?:: \S+)? [-+:]?= |[\w.]+\(.*[(),;]$"
        r"|.*(?:[{}]|\);)$|[)\]}]+[,;:]?$|\"\"\"|</?[A-Za-z?][\w:-]*[ >]|<!(?:--|(?i:doctype)))"
    ),
    "a settings or data file": re.compile(
        r"\s*(?:(?:- )?(?:[a-z_][\w./-]*|[A-Z]\w*(?:-[A-Z]\w*)+):(?: +(?:\S+|[\[{\"'].*))?$"
        r"|(?:export )?[\w.-]+=|\[[\w.-]+\]$|\"[^\"]*\": )"
    ),
}
_DELIMITERS = [re.compile(delimiter) for delimiter in (r",(?! )", r";(?! )", r"(?<!:)\t", r"\|")]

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


def other_kind(rows: Sequence[str]) -> str | None:
    """Return what the file is, if it is plainly not speech, whoever asks."""
    sample = [
        row[:300] for row in rows[:400] if row and not markup.is_heading(row) and not markup.is_rule(row)
    ]
    marks = Counter(what for row in sample if (what := _kind_of_row(row)))
    if marks.total() > len(sample) * 0.4:
        return marks.most_common(1)[0][0]
    unlabelled = [row.strip() for row in sample if not _has_speaker(row)]
    for delimiter in _DELIMITERS:
        widths = Counter(width for row in unlabelled if (width := len(delimiter.findall(row))))
        if max(widths.values(), default=0) > max(len(sample) * 0.6, 1):
            return "a spreadsheet or CSV file"
    return None


def is_email(rows: Sequence[str]) -> bool:
    fields = {field[1].casefold() for row in rows[:60] if (field := _MAIL_FIELD.match(markup.bare(row)))}
    return ("from" in fields and len(fields) > 1) or bool(_SALUTATION.fullmatch(rows[0]))


def _kind_of_row(row: str) -> str | None:
    what = next((what for what, pattern in _ROWS.items() if pattern.match(row)), None)
    said = labels.label_of(row) if what else None
    return None if said and names.looks_like_name(said.name) and _is_talk(said.text) else what


def _has_speaker(row: str) -> bool:
    label = names.split_label(row.lstrip("0123456789:[] \t"))
    return bool(label and names.looks_like_name(label[0]) and not _DELIMITERS[0].search(label[0]))


def _is_talk(text: str) -> bool:
    return bool(_TALK.search(text))


def is_speech(turns: Sequence[Turn]) -> bool:
    """Return whether turns sound spoken. This weak test suits a layout that logs have only by chance."""
    spoken = (ends_sentence(turn.text) or _is_talk(turn.text[:300]) for turn in turns)
    return not _mostly_things(turns) and sum(spoken) >= len(turns) / 10


def is_conversation(turns: Sequence[Turn], rows: Sequence[str]) -> bool:
    """Return whether people take turns and talk like people. The fewer the turns, the plainer it must be."""
    turns = [turn for turn in turns if turn.speaker and any(turn.rows) and not _is_form_field(turn)]
    speakers = [turn.speaker or "" for turn in turns]
    filled = sum(map(bool, rows))
    if not turns or sum(len(turn.rows) for turn in turns) < filled * 0.2 or _mostly_things(turns):
        return False
    openings = [next(filter(None, turn.rows))[:300] for turn in turns]
    talk = sum(map(_is_talk, openings)) / len(turns)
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
    """Return whether a turn is a form's field, such as `Binary compatible: Yes`, which answers nobody."""
    label = turn.speaker or ""
    return turn.rows[0].startswith(("Yes", "No")) and not (label.islower() or names.looks_like_name(label))


def _is_sentence(turn: Turn) -> bool:
    text = turn.text.strip()
    return ends_sentence(text) and not text[0].islower()

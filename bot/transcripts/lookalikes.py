"""Logs, code, settings and documents have colons and times too. None of them may reach a model unasked."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from bot.transcripts import markup, names
from bot.transcripts.lines import ends_sentence
from bot.transcripts.turns import Reading

# Words that one person says to another, then words that a document may use as well.
_REPLY = re.compile(
    r"[?？](?!\S)|\bI(?:['’]\w| [a-z])|(?i:(?:^|[.,] )(?:i |i['’]|no[,.]|(?:yes|yeah|yep|ok|okay|agreed?|sure|right"
    r"|fine|great|thanks?|hi|hello|hey|sorry|sounds|will do|um|uh|let['’]?s|ja|nein|oui|sí|sim)(?![\w-])))"
)
_TALK = re.compile(
    rf"{_REPLY.pattern}|(?i:\b(?:we|you|my|me|our|should|must|needs?|ich|wir|je|nous|yo|vamos|noi|wij)\b)"
)
_DIARISED = re.compile(r"speaker[ _]?\w{1,2}", re.I)
_NOT_PEOPLE = re.compile(
    r"q|a|user|assistant|system|human|ai|bot|server|client|worker|kernel|database|app|api|request|response"
    r"|.*[a-z](?:\[\d+\]|[._]\w+_\w+)",
    re.I,
)
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)"
_ROWS = {
    "a log": re.compile(
        rf"(?:\S+\s+){{0,4}}\W?{_LEVEL}\b|\W?(?i:{_LEVEL})[:\]]"
        r"|\W?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d|\w{3} +\d\d? \d\d:\d\d:\d\d "
        r"|\d+\.\d+\.\d+\.\d+ |\[ *\d+\.\d+\] "
        r"|Traceback \(|\s+File \"|\s+at \S+ ?\(|[\w.]+(?:Error|Exception)\b|npm (?:ERR|WARN)"
    ),
    "source code": re.compile(
        r"\s*(?:(?:def|class|fn|func|function|const|let|var|public|private|if|for|while|with|elif) "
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


def other_kind(rows: Sequence[str]) -> str | None:
    """What the file is, if it is plainly not speech, whoever asks."""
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


def is_conversation(reading: Reading, rows: Sequence[str]) -> bool:
    """People take turns, and they talk like people. The fewer the turns, the plainer that has to be."""
    turns = [turn for turn in reading.turns if turn.speaker and any(turn.rows)]
    counts = Counter(turn.speaker or "" for turn in turns)
    filled = sum(map(bool, rows))
    if not turns or sum(len(turn.rows) for turn in turns) < filled * 0.2 or markup.has_code_block(rows):
        return False
    if all(map(_DIARISED.fullmatch, counts)):
        return True
    if sum(count for name, count in counts.items() if _NOT_PEOPLE.fullmatch(name)) > len(turns) * 0.7:
        return False
    openings = [next(filter(None, turn.rows))[:300] for turn in turns]
    talk = sum(bool(_TALK.search(opening)) for opening in openings) / len(turns)
    answered = any(map(_REPLY.search, openings))
    sentences = sum(ends_sentence(turn.text) for turn in turns) / len(turns)
    capitals = sum(count for name, count in counts.items() if not name[0].islower()) >= len(turns) / 2
    comes_back = len([name for name, _ in groupby(turn.speaker for turn in turns)]) - len(counts)
    dense = filled <= 3 * len(turns) + 6
    if comes_back >= max(len(counts), 3) and talk >= 0.4 and answered:
        return filled <= 25 * len(turns)
    if comes_back:
        return dense and (talk >= 0.3 or (talk >= 0.1 and capitals and sentences >= 0.7))
    return dense and len(turns) > 1 and capitals and talk >= 0.5 and answered


def _kind_of_row(row: str) -> str | None:
    what = next((what for what, pattern in _ROWS.items() if pattern.match(row)), None)
    said = names.split_label(row)
    return None if what and said and names.looks_like_name(said[0]) and _TALK.search(said[1]) else what


def _has_speaker(row: str) -> bool:
    label = names.split_label(row.lstrip("0123456789:[] \t"))
    return bool(label and names.looks_like_name(label[0]) and not _DELIMITERS[0].search(label[0]))

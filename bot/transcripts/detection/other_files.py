"""Recognises logs, code, settings, tables and email, which have colons and times too."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.transcripts import markup, names, talk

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
_DELIMITERS = [
    re.compile(delimiter) for delimiter in (r",(?=\S)(?!\d\d?:\d\d:\d\d\.)", r";(?=\S)", r"(?<!:)\t", r"\|")
]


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
    said = names.split_label(row.strip()) if what else None
    return None if said and names.looks_like_name(said[0]) and talk.is_talk(said[1]) else what


def _has_speaker(row: str) -> bool:
    label = names.split_label(row.lstrip("0123456789:[] \t"))
    return bool(label and names.looks_like_name(label[0]) and not _DELIMITERS[0].search(label[0]))

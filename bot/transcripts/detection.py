"""Tells transcripts from logs, code, settings and documents, which have colons and times too.

None of those may reach a model unless a person asks.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from bot.transcripts import markup, names, talk, title_and_date
from bot.transcripts.text import TRANSCRIPT, count_words, ends_sentence
from bot.transcripts.turns import ParsedFile, Turn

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

_FEW_TURNS = 10
_LONGEST_TURN = 600  # Seconds.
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
_MEETING = re.compile(
    rf"{TRANSCRIPT}|\b(?:meeting|minutes|huddle|sync|stand-?up|call|check-in|1:1|retro|kick-?off)\b", re.I
)
_PART_OF_MINUTES = re.compile(
    r"(attendees|participants|present|invited|agenda|action items|actions)(?::|$)", re.I
)
_PART_OF_NOTES = re.compile(
    r"(?:\w{1,12} )?(summary|recap|discussion|decisions|next steps|notes)(?::|$)", re.I
)
_VERSION = re.compile(r"(?<![\d.])\d{1,3}\.\d{1,3}(?:\.\d{1,3})?(?![\d.])")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_TASK = re.compile(r"\s{0,8}[-*] \[[ x]\] \\?[\[@]")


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


def is_speech(turns: Sequence[Turn]) -> bool:
    """Return whether turns sound spoken. This weak test suits a layout that logs have only by chance."""
    return not _mostly_things(turns) and sum(map(_sounds_spoken, turns)) >= len(turns) / 10


def is_speech_after_all(parsed: ParsedFile) -> bool:
    """Return whether a file whose rows look like a log's or a table's has people talking in them."""
    turns = [turn for turn in parsed.turns if turn.rows]
    rows = [row for turn in turns for row in turn.rows]
    if not turns or _mostly_things(turns) or other_kind([*parsed.header, *rows]):
        return False
    replies = _share(talk.is_reply, turns)
    timed = sum(turn.start is not None for turn in turns) > len(turns) / 2
    spoken = sum(map(_sounds_spoken, turns)) >= len(turns) / 2
    sentences = sum(map(_is_sentence, turns)) >= len(turns) * 0.7
    named = all(" " in turn.speaker for turn in turns if turn.speaker)
    people = _comes_back(turns) > 0 and any(not (turn.speaker or "a").islower() for turn in turns)
    return spoken and (
        (timed and (replies > 0.1 or (named and people))) or (people and replies > 0.3 - 0.2 * sentences)
    )


def is_meeting(parsed: ParsedFile, rows: Sequence[str]) -> bool:
    """Return whether people take turns and talk like people. The fewer the turns, the plainer it must be."""
    said = [turn for turn in parsed.turns if any(turn.rows)]
    turns = [turn for turn in said if turn.speaker]
    if not said or _mostly_things(said):
        return False
    if parsed.certain and not markup.has_code_block(rows) and (not parsed.notes or _are_notes(rows)):
        return parsed.notes or is_speech(said)
    if not turns:
        return not markup.has_code_block(rows) and _is_recorded(said) and (len(said) > 2 or bool(said[0].end))
    if _is_faq(turns) or _is_form(turns) or _share(_is_technical, turns) > 0.4:
        return False
    if parsed.notes and len(turns) < len(said) * 0.4 and not _are_notes(rows):
        return False
    speakers = {turn.speaker or "" for turn in turns}
    filled = sum(map(bool, rows))
    spoken = sum(len(turn.rows) for turn in turns) / filled
    talks, replies = _share(talk.is_talk, turns), _share(talk.is_reply, turns)
    comes_back = _comes_back(turns)
    if markup.has_code_block(rows) and not (comes_back and replies and talks >= 0.5 and spoken > 0.5):
        return False
    if _is_recorded(turns) and (replies or len(speakers) < len(turns)):
        return True
    # In any language, people who talk for long ask each other something.
    direct = _share(talk.asks, turns) + _share(talk.is_personal, turns) + _share(talk.agrees, turns)
    if spoken < 0.2 or (len(turns) > _FEW_TURNS and direct < 0.06) or len(turns) < 2:
        return False
    if all(map(names.is_numbered, speakers)):
        return True
    if comes_back >= max(len(speakers), 3) and replies >= 0.15 and filled <= 25 * len(turns):
        return True
    if filled > 3 * len(turns) + 6 or (not replies and any(map(markup.is_bullet, rows)) and talks < 0.5):
        return False
    capitals = sum(not name[0].islower() for name in speakers) >= len(speakers) / 2
    sentences = sum(map(_is_sentence, turns)) >= len(turns) * 0.7
    if comes_back >= len(speakers) / 4:
        return talks >= 0.3 or (capitals and (sentences or replies > 0))
    agreed = any(talk.agrees(turn.text) for turn in turns[1:])
    alone = filled <= len(turns) + 1
    return talks >= 0.5 and (agreed or (capitals and (replies > 0 or (sentences and alone))))


def may_be_meeting(parsed: ParsedFile | None, rows: Sequence[str]) -> bool:
    """Return whether a file that is not plainly a meeting is worth a question to its uploader."""
    if _are_notes(rows) or (not parsed and is_monologue(rows) and sum(map(count_words, rows[:200])) > 15):
        return True
    turns = [turn for turn in parsed.turns if turn.speaker and any(turn.rows)] if parsed else []
    if len(turns) < 2 or _mostly_things(turns) or _is_form(turns) or markup.has_code_block(rows):
        return False
    if _is_faq(turns):
        # An interview has the same shape, but names, and no blank row after each pair.
        return (
            not markup.is_heading(rows[0])
            and len(turns[0].speaker or "") > 1
            and rows.count("") not in (len(turns) // 2 - 1, len(turns) // 2)
        )
    filled = sum(map(bool, rows))
    people = sum(not (turn.speaker or "").islower() for turn in turns) > len(turns) / 2
    plain = filled <= 2 * len(turns) + 8 and not any(map(_VERSION.search, rows[:5]))
    takes_turns = people and plain and _comes_back(turns) >= len(turns) / 4
    return takes_turns or (filled <= 10 * len(turns) and _share(talk.is_reply, turns) >= 0.4)


def _share(test: Callable[[str], bool], turns: Sequence[Turn]) -> float:
    return sum(test(turn.text[:300]) for turn in turns) / len(turns)


def is_monologue(rows: Sequence[str]) -> bool:
    """Return whether a file with no names is a run of talk, as a recorder writes it."""
    sample = [row for row in rows[:200] if row]
    if any(markup.is_heading(row) or markup.is_bullet(row) for row in sample) or is_email(rows):
        return False
    sentences = re.split(r"(?<=[.?!。？！])\s", " ".join(sample)[:20_000])
    return sum(map(talk.is_reply, sentences)) >= len(sentences) * 0.3


def _are_notes(rows: Sequence[str]) -> bool:
    """Return whether a document has several signs of a meeting's notes, such as a date and tasks."""
    texts = [markup.plain(row[:200]) for row in rows[:400] if row]
    minutes, notes = (
        len({part[1].lower() for text in texts if (part := pattern.match(text))})
        for pattern in (_PART_OF_MINUTES, _PART_OF_NOTES)
    )
    titled = any(_MEETING.search(text) and len(text) < 100 and not ends_sentence(text) for text in texts[:2])
    # A change log is dated too, but has versions and more dates.
    history = any(map(_VERSION.search, texts[:5])) or sum(bool(_YEAR.search(text)) for text in texts) > 2
    dated = not history and bool(title_and_date.day(texts[:5]))
    strong = minutes + titled + dated + any(map(_TASK.match, rows[:400]))
    weak = notes + any(map(_lists_people, texts[:8])) + any(map(markup.is_bullet, rows[:40]))
    return strong > markup.has_code_block(rows) and strong + weak >= 2


def _lists_people(text: str) -> bool:
    label = names.split_label(text)
    listed = re.split(r"[,、] ?", label[1]) if label else []
    return len(listed) > 1 and all(
        name[:1].isalpha() and not name[0].islower() and names.looks_like_name(name) for name in listed
    )


def _is_recorded(turns: Sequence[Turn]) -> bool:
    """Return whether turns follow each other in time as closely as speech does, and have words in them."""
    starts = [turn.start for turn in turns if turn.start is not None]
    gaps = [later - start for start, later in pairwise(starts)]
    close = sum(0 <= gap <= _LONGEST_TURN for gap in gaps) >= max(len(turns) * 0.7 - 1, 1)
    spoken = sum(map(_sounds_spoken, turns)) >= len(turns) * 0.3
    wordy = sum(count_words(turn.text[:100]) > 2 and not re.search(r"\d", turn.text) for turn in turns)
    return close and sum(map(bool, gaps)) >= len(gaps) / 4 > 0 and (spoken or wordy >= len(turns) * 0.6)


def _is_technical(text: str) -> bool:
    """Return whether a text has signs that nobody speaks, as code, addresses and versions do."""
    return bool(re.search(r"[=<>{}]|\$\D|\(\)|[a-z][_.][a-z]{2}|\d\.\d{1,3}\.\d", text))


def _is_faq(turns: Sequence[Turn]) -> bool:
    """Return whether one word, such as "Frage", labels only questions, and another only their answers."""
    questions, answers = turns[::2], turns[1::2]
    labels = [{turn.speaker or "" for turn in side} for side in (questions, answers)]
    return (
        len(questions) > 1
        and all(len(side) == 1 and " " not in min(side) for side in labels)
        and all(turn.start is None and talk.asks(turn.text) for turn in questions)
        and not any(talk.asks(turn.text) for turn in answers)
    )


def _comes_back(turns: Sequence[Turn]) -> int:
    """Count the times that someone speaks again after someone else."""
    speakers = [turn.speaker for turn in turns if turn.speaker]
    return len(list(groupby(speakers))) - len(set(speakers))


def _sounds_spoken(turn: Turn) -> bool:
    return ends_sentence(turn.text) or talk.is_talk(turn.text[:300])


def _mostly_things(turns: Sequence[Turn]) -> bool:
    named = [turn.speaker for turn in turns if turn.speaker]
    lettered = {"A", "B"} <= set(named)
    return sum(bool(_THINGS.fullmatch(name)) for name in named) > len(named) * 0.6 and not lettered


def _is_form(turns: Sequence[Turn]) -> bool:
    """Return whether the labels are a form's fields, such as `Binary compatible: Yes`."""
    answers = sum(bool(re.search(r"(?:^|: )(?:Yes|No)(?:\.|$)", turn.text[:100])) for turn in turns)
    return answers > len(turns) * 0.7 and not any(talk.asks(turn.text) for turn in turns)


def _is_sentence(turn: Turn) -> bool:
    text = turn.text.strip()
    return ends_sentence(text) and not text[0].islower()

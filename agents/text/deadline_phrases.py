"""Reads English deadlines by plain rules. A phrase with any word that they don't know gives nothing."""

import re

from agents.text.dates import MONTH, MONTHS, WEEKDAYS
from agents.text.deadline_form import UNCLEAR, Deadline
from agents.text.numbers import in_digits

LONGEST_PHRASE, LONGEST_SENTENCE = 100, 1000
MOST_WORDS, MOST_LEFT_OUT = 10, 4

DOUBT = (
    r"\b(?:or|not|never|cannot|if|unless|provided|assuming|once|when|after|since|between|earliest"
    r"|maybe|probably|hopefully|around|about|roughly|every|last|half|couple|few|early|mid|late|starting)\b"
    r"|n['’]t\b|(?:day|th|\d|\b)ish\b"
)
"""Words with which a day that is named may not be the deadline."""

_WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
_END_OF_DAY = r"eod|cob|eob|(?:end|close) (?:business day|working day|day|business|play)"
_HOUR = r"(?:1[0-2]|0?[1-9])"
_CLOCK = (
    rf"{_HOUR}(?:[:.][0-5]\d)? ?(?:[ap]m|o'clock)|[012]?\d:[0-5]\d|(?<=at ){_HOUR}(?: [0-5]\d)?(?: [ap]m)?"
    r"|noon|midday|midnight|lunch(?:time)?|first thing|(?:in )?(?:morning|afternoon|evening)|night"
)
_ZONE = r"(?:[pmce][sd]?t|utc|gmt|bst|ces?t|ist|pacific|eastern|central|(?:my|our|your) time)(?: time)?"
_TIME = rf"\b(?:(?:at|by|before) )?(?:{_END_OF_DAY}|{_CLOCK})(?: {_ZONE})?(?: on)?(?!\S)"
_BY = r"(?:(?:on|by) or before|(?:no|not) later than|prior to|by|before|until|till?)"
_LEAD = rf"(?:(?:due|sometime|some time|later|by(?= no| on or)) )?(?:(?P<by>{_BY}) |(?:on|for|at) )?"
_AMOUNT = r"(?P<count>an?|\d{1,3}) (?P<unit>(?:business |working )?day|week|month|fortnight|hour)s?"
_COUNTED = (
    rf"(?:in|within)(?: next)? {_AMOUNT}(?:'?s?'? time)?",
    rf"(?:in )?{_AMOUNT} (?:from|after|(?P<back>before|prior to|ahead)) (?P<start>.+)",
    r"(?P<unit>day) (?:after|(?P<back>before)) (?P<start>.+)",
)
_UNITS = {"hour": "days", "fortnight": "weeks", "working day": "business days"}

_NTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?: (?P<year>20 ?\d\d))?"
_ON = rf"(?:(?:this |next )?(?P<weekday>{_WEEKDAY}) )?"
_PERIOD = r"(?P<period>week|month|quarter|year)"
_SPAN = r"(?:this|next) (?:week|month)"
_STARTS = (
    ("today", r"today|tonight|(?P<tomorrow>tomorrow|tmrw)"),
    ("weekday", rf"(?:(?:this )?(?:up)?coming |(?P<which>this|next) )?(?P<weekday>{_WEEKDAY})"),
    ("weekday", rf"(?P<which>(?:this|next) week) (?:on |by )?(?P<weekday>{_WEEKDAY})"),
    ("weekday", rf"(?P<weekday>{_WEEKDAY}) (?P<which>(?:this|next) week)"),
    ("date", rf"{_ON}(?P<month>{MONTH}) {_DAY}{_YEAR}"),
    ("date", rf"{_ON}{_DAY} (?P<month>{MONTH}){_YEAR}"),
    ("date", rf"{_ON}{_NTH}(?: (?P<which>(?:this|next) month))?"),
    ("date", rf"{_ON}(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"),
    ("date", rf"{_ON}(?P<either>\d\d?)/(?P<other>\d\d?)(?:/(?P<year>(?:20)?\d\d))?"),
    ("date", rf"{_ON}(?P<either>\d\d?)[-.](?P<other>\d\d?)[-.](?P<year>20\d\d)"),
    ("end of month", rf"end (?P<month>{MONTH}){_YEAR}"),
    ("end of", rf"end (?:(?P<which>this|next) )?{_PERIOD}"),
    ("end of", rf"{_PERIOD}(?:'s)?[- ]end"),
    ("end of", r"(?P<which>this|next(?= week)) (?P<period>week|month)"),
)
_SPELLINGS = {
    r"’": "'",
    r"\b([ap])\.m\b": r"\1m",
    r"[,!?\"“”()]|\.(?!\d)|\b(?:at (?:the )?(?:very )?latest|latest|please|the|of|um|uh)\b": " ",
    r"\beow\b": "end week",
    r"\beom\b": "end month",
    r"\beoq\b": "end quarter",
    r"\beoy\b": "end year",
    r"\s+": " ",
    r"\blast day\b": "end",
    r"\bnext (?=(?:business|working) day\b)": "in 1 ",
    r"\bfrom now\b": "from today",
    r"\bthis (?=morning|afternoon|evening)": "today ",
}

_OPENS = (
    rf"(?i)(?:{_BY}|on|in|within|due|this|next|today|tonight|tomorrow|the day|first thing|{_END_OF_DAY}"
    rf"|(?:at )?(?:the )?end of|.* (?:from|{_BY}))\b"
)
_CHANGES_WHAT_FOLLOWS = rf"(?i){DOUBT}|\b(?:from|for|of|than|to|and|like|the)\b"
_OPENS_ANOTHER_CLAUSE = r"(?i)\b(?:what|which|who|i|we|they|he|she|is|are|was|were)\b|\w\wed\W*$"
_OPENS_A_CONDITION = r"(?i)\b(?:if|unless|when|once|whether)\b"
_ENDS_IN_A_TOPIC = (
    r"\b(?!\w+ (?:it|this|that|them|you|him|her|us|me)\W*$)"
    r"(?:(?:about|for|from|of|after|that|which) (?:\S+ ){1,3}|to [a-z]+ |\w+ing )$"
)
"""Words to which "on Friday" may belong, as in "about the outage" and "to expire"."""
_ENDS_A_PHRASE = r"(?:, (?:ok|okay|thanks|[A-Z]\w+))?\W*$|[,;]?\s+(?i:and|so|then|to|with|for|because) \D"
NAMES_A_TIME = rf"(?i)\b(?:{_WEEKDAY}|{MONTH}|today|tomorrow|(?:day|week|month)s?|\d+(?:st|nd|rd|th))\b"


def parse(words: str) -> Deadline | None:
    """Return the form of a whole phrase, or None if the rules can't read it."""
    if len(words) > LONGEST_PHRASE:
        return None
    said = in_digits(words).casefold()
    for pattern, spelling in _SPELLINGS.items():
        said = re.sub(pattern, spelling, said)
    time = " ".join(re.findall(_TIME, said))
    at_end_of_day = bool(re.search(_END_OF_DAY, time))
    said = " ".join(re.sub(_TIME, " ", said).split())
    lead = re.match(_LEAD, f"{said} ")
    assert lead
    said = said[lead.end() :]
    if lead["by"] and re.fullmatch(_SPAN, said):
        return UNCLEAR  # Its start to some people, and its end to others.
    form = _counted(said) or _start(said or "today" * at_end_of_day)
    if not form:
        return None
    return form.model_copy(update={"time": time, "which": form.which or "this" * at_end_of_day})


def deadline_in(sentence: str) -> str | None:
    """Return a sentence's deadline, with any later words that may change it: "by Friday, or Monday"."""
    if len(sentence) > LONGEST_SENTENCE:
        return None
    words = list(re.finditer(r"\w+(?:[-/.:'’]\w+)*", sentence))
    for at, first in enumerate(words):
        phrases = (sentence[first.start() : last.end()] for last in reversed(words[at : at + MOST_WORDS]))
        if not (phrase := next((one for one in phrases if re.match(_OPENS, one) and parse(one)), None)):
            continue
        before, after = sentence[: first.start()], sentence[first.start() + len(phrase) :]
        if _belongs_to(before, first[0].casefold()):
            return None
        rest = in_digits(after)
        ended = re.match(_ENDS_A_PHRASE, rest) and not re.search(f"{NAMES_A_TIME}|{DOUBT}", rest)
        return phrase if ended else (phrase + after).rstrip(".!? ")
    return None


def completed(words: str, speech: str) -> str:
    """Return quoted words with any beside them that change the day: "Friday" from "a week from Friday"."""
    places = re.finditer(rf"(?i)\b{re.escape(words)}\b", speech)
    return min((_phrase_around(place) for place in places if parse(place[0])), key=len, default=words)


def _phrase_around(place: re.Match[str]) -> str:
    """Return the fewest words that say as much of the day as the most that the rules can read there."""
    speech, (first, last) = place.string, place.span()
    before = re.split(r"[.!?;]", speech[max(first - LONGEST_PHRASE, 0) : first])[-1].split()[-MOST_LEFT_OUT:]
    after = re.split(r"[.!?;,]", speech[last : last + LONGEST_PHRASE])[0].split()[:MOST_LEFT_OUT]
    phrases = (
        " ".join([*before[start:], place[0], *after[:end]])
        for start in range(len(before) + 1)
        for end in range(len(after) + 1)
    )
    days = {
        one: form.model_dump(exclude={"time"}) for one in sorted(phrases, key=len) if (form := parse(one))
    }
    fullest = [*days.values()][-1]
    return next(one for one, day in days.items() if day == fullest)


def _belongs_to(before: str, opening: str) -> bool:
    """Return whether a phrase goes with earlier words: "a day or two before Friday", "what broke today"."""
    last = in_digits("".join(before.split()[-1:]))
    return bool(
        re.search(_CHANGES_WHAT_FOLLOWS, last)
        or (opening != "by" and re.match(rf"{NAMES_A_TIME}|\d", last))
        or re.search(_OPENS_A_CONDITION, before)
        or (opening in ("on", "in", "at", "next", "due") and re.search(_ENDS_IN_A_TOPIC, before))
        or (opening in ("on", "this", "today", "until") and re.search(_OPENS_ANOTHER_CLAUSE, before))
    )


def _counted(said: str) -> Deadline | None:
    if not (match := next(filter(None, (re.fullmatch(pattern, said) for pattern in _COUNTED)), None)):
        return None
    part = match.groupdict("")
    count, unit = int(part["count"]) if part.get("count", "").isdigit() else 1, part["unit"]
    if unit == "hour" and count % 24:
        return UNCLEAR
    count = count // 24 if unit == "hour" else count * 2 if unit == "fortnight" else count
    count, unit = -count if part.get("back") else count, _UNITS.get(unit, f"{unit}s")
    if re.fullmatch(_SPAN, origin := part.get("start", "today")) or not (start := _start(origin)):
        return None
    if start.count:  # It is counted from tomorrow.
        if unit not in ("days", "weeks"):
            return None
        count, unit = 1 + count * (7 if unit == "weeks" else 1), "days"
    return start.model_copy(update={"count": count, "unit": unit})


def _start(said: str) -> Deadline | None:
    for start, pattern in _STARTS:
        if match := re.fullmatch(pattern, said):
            return _form(start, {name: value for name, value in match.groupdict().items() if value})
    return None


def _form(start: str, part: dict[str, str]) -> Deadline:
    month, day = part.get("month", "0"), part.get("day", "0")
    if "either" in part:
        month, day = sorted((part["either"], part["other"]), key=int)
        if int(month) < int(day) <= 12:
            return UNCLEAR
    numbers = {"day": int(day), "month": int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1}
    if ("month" in part or "either" in part) and not numbers["month"]:
        return UNCLEAR
    return Deadline.model_validate(
        {
            "start": f"{start} {part.get('period', '')}".strip(),
            "which": part.get("which", ""),
            "weekday": next((name for name in WEEKDAYS if name[:3] == part.get("weekday", "")[:3]), ""),
            "year": 2000 + int(part["year"][-2:]) if "year" in part else 0,
            "count": int("tomorrow" in part),
            **numbers,
        }
    )

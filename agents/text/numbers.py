"""Parses numbers in speech, where "twenty five" is 25 and "nine ninety" may be 9.90 or 990."""

import re
from dataclasses import dataclass
from decimal import Decimal

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
CARDINALS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}

_UNIT = "|".join(word for word, n in (CARDINALS | ORDINALS).items() if 0 < n < 10 and word != "second")
_WORD = "|".join(CARDINALS | ORDINALS)
_FIGURE = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+\.\d+(?!\.?\d)|\d+"
_BELOW_100 = rf"\b(?:(?:{_TENS.replace(' ', '|')})[- ](?:{_UNIT}|second\b)|{_WORD})\b"
_DECIMALS = rf" point(?: (?:{_BELOW_100}|oh\b|\d+))+"
_SCALE = rf" ?(?:{'|'.join(SCALES)})\b"
_PART = rf"(?:{_FIGURE}|{_BELOW_100})(?:{_DECIMALS})?"
_NUMBER = rf"(?:{_PART}|\b(?=hundred|thousand|million|billion))(?:{_SCALE}(?:(?: and)? {_BELOW_100})?)*"


@dataclass(frozen=True)
class Number:
    words: str
    start: int
    end: int
    value: Decimal


def in_digits(text: str) -> str:
    """Write numbers in digits. "The twenty first" becomes "The 21th", which serves for reading dates only."""
    for number in reversed(numbers_in(text)):
        if number.words[0].isalpha() and not text[number.end :].startswith(" thing"):
            ordinal = re.split("[- ]", number.words.casefold())[-1] in ORDINALS
            text = f"{text[: number.start]}{number.value}{'th' * ordinal}{text[number.end :]}"
    return text


def readings(speech: str) -> set[Decimal]:
    """Return every number that the words could mean."""
    speech = re.sub(r"(?i)(?<=\w )oh(?= \w)", "0", speech)
    speech = re.sub(r"(?i)\b(both|twice|couple|pair)\b", "2", speech)
    numbers = numbers_in(speech)
    readings = {number.value for number in numbers}
    for index, first in enumerate(numbers):
        run, end = str(first.value), first.end
        for number in numbers[index + 1 : index + 6]:
            gap = re.findall(r"\w+", speech[end : number.start])
            if "." in f"{run}{number.value}" or len(gap) > 1:
                break
            readings.add(Decimal(f"{run}.{number.value}"))
            if gap:
                break
            run, end = f"{run}{number.value}", number.end
            readings.add(Decimal(run))
    return readings


def numbers_in(text: str) -> list[Number]:
    matches = re.finditer(_NUMBER, text, re.IGNORECASE | re.ASCII)
    return [Number(match[0], *match.span(), _value(match[0].casefold())) for match in matches if match[0]]


def _value(words: str) -> Decimal:
    total = group = Decimal(0)
    for token in re.findall(rf"{_DECIMALS}|{_FIGURE}|[a-z]+", words):
        if token.startswith(" point"):
            digits = "".join(str(_value(part)) for part in re.findall(rf"{_BELOW_100}|oh|\d+", token))
            group += Decimal(f"0.{digits}")
        elif token == "hundred":
            group = (group or Decimal(1)) * SCALES[token]
        elif token in SCALES:
            total, group = total + (group or 1) * SCALES[token], Decimal(0)
        elif token[0].isdigit():
            group += Decimal(token.replace(",", ""))
        else:
            group += CARDINALS.get(token) or ORDINALS.get(token, 0)
    value = total + group
    return Decimal(f"{value.normalize():f}") if "." in str(value) else value

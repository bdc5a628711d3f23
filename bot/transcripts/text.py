"""Removes invisible characters from text, counts its words, and finds where a sentence ends."""

import re
import unicodedata

UNSPACED = re.compile(
    r"[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]"
)
"""A letter of a script that puts no spaces between words, such as Thai, Japanese or Chinese."""

_INVISIBLE = re.compile(
    r"[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
# Normalising sorts a letter's accents in quadratic time, so it gets a stretch that ends with a word.
_STRETCH = re.compile(r".{1,200}\S{0,100}\W{0,30}", re.S)
_STOP = re.compile(r"[.?!。？！؟।][\"'”’)\]」]{0,3}$")
_NO_STOP = re.compile(r"\W{0,2}(?:mrs?|ms|dr|prof|vs|approx|cf|e\.g|i\.e|(?-i:[A-HJ-Z]))\.|.*\.\.", re.I)

TRANSCRIPT = "(?:trans[ck]ri|trascri|транскри|文字起こし|[转轉][录錄写]|逐字稿|녹취)"
"""The stem of the word in most languages."""
_TOOL = re.compile(
    rf"{TRANSCRIPT}|://|\w\.(?:ai|io|com|app|co|net)\b|©|^[*_][^*_]{{1,300}}[*_]$|^[\[(][^\[\]()]{{12,300}}[\])]$",
    re.I,
)


def visible(text: str) -> str:
    """Return the text with nothing hidden, and one spelling for each accented letter.

    Apply it again after unescaping, as JSON and HTML can spell any character.
    """
    text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    return _STRETCH.sub(lambda stretch: unicodedata.normalize("NFC", stretch[0]), text).replace("\xa0", " ")


def ends_sentence(text: str) -> bool:
    word = text[-20:].rstrip().rpartition(" ")[2]
    return bool(_STOP.search(word)) and not _NO_STOP.fullmatch(word)


def count_words(text: str) -> int:
    """Count the words. In a script that has no spaces, two letters make one."""
    spaced, letters = (text, 0) if text.isascii() else UNSPACED.subn(" ", text)
    return len(spaced.split()) + letters // 2


def names_a_tool(row: str) -> bool:
    """Return whether a row has the marks of a notice or an advert: a link, small print or "transcript"."""
    return bool(_TOOL.search(row))

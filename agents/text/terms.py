"""Splits text into search terms, ignoring case and accents. `ERR_42`, `v2.1` and `99.9%` are each one."""

import re
import unicodedata
from collections.abc import Iterator

_FILLERS = (
    "a about all an and any are as at be been but by can could did do does for from had has have how i if "
    "in is it its me my not of on or our s should so t tell that the their them there they this to us was we "
    "were what when where which who why will with would you your"
)
FILLERS = frozenset(_FILLERS.split())

# Letters that Unicode does not take apart, and the marks that keyboards and editors swap.
_PLAIN = str.maketrans("øłđı‘’“”„«»‐‑‒–", 'oldi\'\'"""""----') | str.maketrans({"æ": "ae", "œ": "oe"})
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_DISTINCTIVE_DIGITS = 4
_TERM = re.compile(r"\w+(?:[-./:]\w+)*(?:%|\+\+|#)?")


def folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    bare = "".join(one for one in letters if unicodedata.category(one) not in ("Mn", "Cf") and one != "\0")
    return " ".join(bare.translate(_PLAIN).split())


def asked_for(text: str) -> list[str]:
    """Return the terms to search for. A code's letters never count alone, or REQ-007 would find every REQ."""
    terms = _terms(text)
    found = (one for term in terms for one in (term, *(_spoken(term) if is_code(term) else _parts(term))))
    return [_singular(term) for term in dict.fromkeys(found) if term not in FILLERS]


def found_by(text: str) -> set[str]:
    terms = {one for term in _terms(text) for one in (term, *re.split("[/:]", term), *_parts(term))}
    return {_singular(term) for term in terms - FILLERS}


def quoted(text: str) -> list[str]:
    """Return the phrases in double quotes, in backticks, or in single quotes that are not apostrophes."""
    pairs = re.findall(r"""(?<!\w)"([^"]+)"|`([^`]+)`|(?<!\w)'(\S.*?)'(?!\w)""", folded(text))
    return list(dict.fromkeys(phrase for pair in pairs if (phrase := "".join(pair).strip())))


def is_code(term: str) -> bool:
    return bool(re.search(r"[\d_%+#]", term))


def _terms(text: str) -> Iterator[str]:
    text = folded(text)
    yield from _TERM.findall(re.sub(f"[{_UNSPACED}]+", " ", text))
    # These scripts have no spaces, so each pair of characters stands in for a word.
    for run in re.findall(f"[{_UNSPACED}]+", text):
        yield from (run[start : start + 2] for start in range(max(len(run) - 1, 1)))


def _parts(term: str) -> list[str]:
    return re.findall(r"[^\W_]+", term)


def _spoken(code: str) -> list[str]:
    """Return the ways in which a transcript may have a code: RFC-9110, RFC9110, or a long number alone."""
    if not (match := re.fullmatch(r"([a-z]+)-?(\d+)", code)):
        return []
    name, number = match.groups()
    return [f"{name}-{number}", name + number, *[number] * (len(number) >= _DISTINCTIVE_DIGITS)]


def _singular(term: str) -> str:
    return re.sub(r"(?<=[a-z]{2}[a-rt-z])s$", "", term)

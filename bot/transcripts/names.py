"""Tells a speaker's name from the other things that stand before a colon."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

_HEADINGS = re.compile(
    r"(?:(?:ai|meeting|next|key|open|start|end|due|action) )?(?:"
    r"date(?:/time| and time)?|time|duration|when|where|location|venue|place|title|subject|topic|meeting"
    r"|agenda|project|organi[sz]ation|sprint|language|tag"
    r"|present|absent|invited|apologie|regret|scribe|minute|recording|transcript|link"
    r"|note|nb|ps|summary|recap|overview|detail|keyword|action|item|decision|step|point|question|answer|takeaway"
    r"|to[- ]?do|agreed|resolved"
    r"|tl;?dr|status|owner|deadline|due|priority|goal|purpose|background|context|problem|solution|reason|result"
    r"|outcome|option|pro|con|risk|issue|example|update|reminder|important|tip|first|second|third|finally|also"
    r"|name|description|version|author|type|id|url|path|usage|licen[cs]e|source|input|output|expected|actual"
    r"|from|to|cc|bcc|sent|re|fwd|e-?mail|phone|address|added|changed|fix|fixed|removed|feat|chore|deprecated"
    r"|trace|debug|info|notice|warn|warning|\w*error|\w*exception|fatal|critical|traceback|caused by|hint"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|yesterday|https?"
    r")s?(?: \d+)?|(?:room|attendee|participant)s?|(?-i:[A-Z]+(?:-\d+)+)|v?\d[\d./-]{0,9}",
    re.I,
)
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
_UNKNOWN = re.compile(r"(?:unknown|unidentified)(?: speaker)?|", re.I)
_PARTICLES = re.compile(r"al|bin|d[aeiou]s?|de[lnr]|el|l[ae]|te[nr]|v[ao]n|y|zu|i(?:Phone|Pad)|and|of")
_GRAMMAR = re.compile(
    r"(?<!\S)(?:the|this|that|it|is|are|was|we|you|to|for|at|in|on|about|have|said|says|thing|things|like|up)(?!\S)"
)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>@]*@[^<>]*>| [|@/–—-] .*")
_NEVER = re.compile(r"[=;{}<>`?!\t\\]|://|^\+\D|^[-*•#/|.\"“]|^\d+[.)] | \d+\.\d")
_TO = re.compile(r" \(?[Tt]o ")
_PRIVATE = re.compile(r"\((?:privately|private|direct message)\)", re.I)
_EVERYONE = re.compile(r"every(?:one|body)|all\b", re.I)


def is_heading(label: str) -> bool:
    return len(label) < 40 and bool(_HEADINGS.fullmatch(label.strip()))


@lru_cache(maxsize=1024)
def could_be_name(label: str) -> bool:
    """Apply a lenient test, for where the layout leaves little doubt that a name stands."""
    name = _ASIDE.sub("", label).strip() or label
    return (
        len(name.split()) <= 7
        and any(map(str.isalnum, label))
        and not (_NEVER.search(name) or is_heading(name))
    )


@lru_cache(maxsize=1024)
def looks_like_name(label: str) -> bool:
    """Apply a strict test. `Ana Ruiz`, `Ruiz, Ana (she/her)` and `bo` pass, and `Next up` does not."""
    words = _ASIDE.sub("", label).split()
    if not could_be_name(label) or len(words) > 5:
        return False
    return len(words) < 2 or all(not word[0].islower() or _PARTICLES.fullmatch(word) for word in words)


def is_full_name(text: str) -> bool:
    return " " in text and text[0].isupper() and looks_like_name(text)


def is_phrase(label: str) -> bool:
    """Return whether a label reads as part of a sentence, as "So that" does."""
    return not looks_like_name(label) and bool(_GRAMMAR.search(_ASIDE.sub("", label)))


def is_thing(label: str) -> bool:
    return bool(_THINGS.fullmatch(label))


def is_unknown(label: str) -> bool:
    return bool(_UNKNOWN.fullmatch(label.strip()))


def is_numbered(label: str) -> bool:
    """Return whether a tool numbered the voice, as in `Speaker 1`."""
    return bool(re.fullmatch(r"speaker[ _]?\w{1,2}", label, re.I))


def initials(words: Sequence[str]) -> str:
    letters = [word[0].upper() for word in words if word[0].isalpha()]
    return "".join(letters[:1] + letters[1:][-1:])


def sender(label: str) -> str:
    """Return who writes, from a chat's label such as `Ana to Bo (privately)`."""
    return _TO.split(label)[0] if is_addressed(label) else label


def is_addressed(label: str) -> bool:
    *sender, recipient = _TO.split(label)
    return bool(_PRIVATE.search(label) or (sender and _EVERYONE.match(recipient.strip())))


def public_sender(label: str, addressed: bool) -> str | None:
    """Return the sender, or None for a message that only some of the meeting could see."""
    if _PRIVATE.search(label):
        return None
    *sender, recipient = _TO.split(label)
    if not (sender and addressed):
        return label
    return " to ".join(sender) if _EVERYONE.match(recipient.strip()) else None


def speakers_among(labels: Iterable[str], by_machine: bool = False) -> set[str]:
    """Return the labels that are speakers.

    An odd name (`bo lind`) counts if it comes back, a tool wrote it, or nobody's has a capital.
    """
    counts = Counter(labels)
    uncapitalised = all(label.islower() for label in counts if could_be_name(label))
    plain = {label.casefold() for label in counts if looks_like_name(label)}
    return {
        label
        for label, count in counts.items()
        if label.casefold() in plain
        or (
            could_be_name(label)
            and (by_machine or count > 1 or (uncapitalised and len(label.split()) == 2))
            and not is_phrase(label)
        )
    }


_LABEL = re.compile(
    r"(?:\[(?P<bracketed>[^\[\]]{1,80})\]|(?P<bare>(?:\([^()]{0,40}\)|[^:：(]){1,80}?)) ?"
    r"(?::(?:\s+|$|(?=[A-Z][a-z' ]))|：)"
)


def split_label(row: str) -> tuple[str, str] | None:
    """Split `Ana: Yes` or `[Ana]: Yes` into ("Ana", "Yes"), whether or not the label is a name."""
    match = _LABEL.match(row) if ":" in row or "：" in row else None
    return ((match["bracketed"] or match["bare"]).strip(), row[match.end() :]) if match else None

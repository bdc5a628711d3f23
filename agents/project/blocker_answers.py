"""Recognises stand-up answers that mean "no blocker" or "the same as before"."""

import re

from agents.text.dates import WEEKDAYS

_TROUBLE = r"(?:block(?:ers?|s|ages?)|road ?blocks?|impediments?|obstacles?|issues?|problems?|concerns?)"
_WHICH = r"(?:(?:new|major|real|current|known|big|immediate|open|active|outstanding|more|other|further) )*"
_NOTHING = (
    r"no+|nope|nah|none|nothing|nil|nada|n a|na|0|zero|not (?:really|yet|now|today|any ?more)"
    r"|not (?:at (?:all|the moment|present|this (?:time|point|stage))|right now|currently|atm|so far)"
    r"|not (?:applicable|that i (?:know of|can think of|m aware of|am aware of))|i don ?t think so"
    rf"|(?:(?:i|we) (?:have |ve got )?|there (?:are|is|s) )?(?:no|zero|0) {_WHICH}{_TROUBLE}"
    rf"|(?:i|we) (?:don ?t|do not) (?:have|see) any(?: {_WHICH}{_TROUBLE})?"
    r"|(?:(?:i m|im|i am|we re|we are) )?(?:(?:not|no longer) (?:currently )?(?:blocked|stuck)|unblocked)"
    r"|(?:(?:i ?m|i am|we re|we are|everything(?: is| s)?) )?(?:all )?(?:good(?: to go)?|clear|fine|ok|okay)"
    rf"|(?:i m |im )?all set|(?:all |it s |{_TROUBLE} (?:is |are )?)?(?:resolved|cleared|sorted|solved)"
)
_ASIDE = (
    r"(?:(?:for|as of) )?(?:today|now|yet|right now|this (?:week|morning|sprint)|the (?:moment|time being))"
    r"|so far|at (?:all|the moment|present|this (?:time|point|stage))|atm|currently|really|here|any ?more"
    r"|new|major|much|else|for me|from me|(?:on|from) (?:my|our) (?:side|end)|to (?:report|flag|mention)"
    r"|(?:that )?i (?:know of|can think of|m aware of|am aware of)|(?:that )?comes to mind|in particular"
    r"|thanks|thank you|(?:is |s )?(?:blocking(?: me)?|in (?:my|the) way|holding me (?:up|back))"
)
_NO_AS_DENIAL = re.compile(
    r"\b(?:no|nothing|none|0|zero) (?:good|ok|okay|fine|clear|(?:\w+ )*(?:cleared|resolved|sorted|solved))\b"
)
"""Phrases such as "nothing resolved", in which two all-clears with no comma between make a complaint."""
_ALL_CLEAR = re.compile(rf"(?:(?:currently |still )?(?:{_NOTHING}) (?:(?:{_ASIDE}) )*)*")
_SAME = re.compile(
    r"(?:(?:still|the|same|ditto|unchanged|no changes?|blocked|stuck|blockers?|issues?|problem|thing|one"
    r"|as|from|since|on|by|before|above|yesterday(?: s)?|last time|" + "|".join(WEEKDAYS) + r") )+"
)
_LONGEST_ALL_CLEAR = 12
"""The most words in an answer that means "no blocker"."""


def is_blocker(answer: str) -> bool:
    """Return whether an answer reports a blocker.

    Only a whole answer can say that there is none: "no access to staging" is one.
    """
    words = _words(answer)
    if words.count(" ") > _LONGEST_ALL_CLEAR or _NO_AS_DENIAL.search(answer.casefold()):
        return True
    return not _ALL_CLEAR.fullmatch(words)


def is_same_as_before(answer: str) -> bool:
    """Return whether all that it says is "same as yesterday" or "still blocked"."""
    words = _words(answer)
    return bool(
        _SAME.fullmatch(words) and re.search(r"still|same|ditto|change|as (?:before|yesterday)", words)
    )


def _words(answer: str) -> str:
    """Return an answer's words, each followed by a space."""
    plain = re.sub(r":[a-z0-9_+-]+:", " ", answer.casefold())
    return "".join(f"{word} " for word in re.findall(r"[^\W_]+", plain))

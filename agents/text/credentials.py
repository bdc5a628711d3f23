"""Finds credentials in code, speech and chat, by their issuers' shapes and the words that introduce them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

MASK = "[secret]"
OWN_PREFIX, OWN_LENGTH = "csmcp_", 40
"""The shape of the tokens that Countersign itself gives out."""


class _Secret(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class _Token:
    """A credential that begins with one of its issuer's prefixes."""

    kind: str
    prefixes: str
    length: int
    """The fewest characters after the prefix."""
    body: str = r"[A-Za-z0-9_-]"
    fixed: bool = False
    """Whether it is whole once it has that many."""


_ALPHANUMERIC = "[A-Za-z0-9]"
_AWS_ID = "an AWS access key"
_TOKENS = (
    _Token(_AWS_ID, "AKIA ASIA", 16, "[A-Z0-9]", fixed=True),
    _Token("a Countersign token", OWN_PREFIX, OWN_LENGTH, _ALPHANUMERIC, fixed=True),
    _Token("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", 36, _ALPHANUMERIC, fixed=True),
    _Token("a GitHub token", "github_pat_", 40, "[A-Za-z0-9_]"),
    _Token("a GitLab token", "glpat-", 20),
    _Token("a Slack token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", 16),
    _Token("an Anthropic key", "sk-ant-", 20),
    _Token("a Bedrock key", "ABSKQmVkcm9ja0FQSUtleS bedrock-api-key-", 60, "[A-Za-z0-9+/=]"),
    _Token("an OpenAI key", "sk-proj- sk-svcacct-", 40),
    _Token("an OpenAI key", "sk-", 40, _ALPHANUMERIC),
    _Token("a Stripe key", "sk_live_ rk_live_", 20, "[A-Za-z0-9_]"),
    _Token("a Google API key", "AIza", 35, fixed=True),
    _Token("an Atlassian token", "ATATT", 40, "[A-Za-z0-9_=-]"),
    _Token("a Linear key", "lin_api_ lin_oauth_", 40, _ALPHANUMERIC),
    _Token("a package registry token", "npm_", 36, _ALPHANUMERIC, fixed=True),
    _Token("a package registry token", "pypi-AgE", 40),
)
_BY_PREFIX = {
    re.sub("[_-]", "", prefix).lower(): (token, re.compile(rf"(\s{{0,2}})((?:{token.body}|\\[_-])*)"))
    for token in _TOKENS
    for prefix in token.prefixes.split()
}
_PREFIXES = {prefix for token in _TOKENS for prefix in token.prefixes.split()}
# A caption may end anywhere, and Markdown escapes _ and -. A title made of a file's name has spaces for them.
# A title, or a caption, may begin with a capital.
_PREFIX = re.compile(
    "|".join(
        r"\s?".join(r"\\?[_ -]" if letter in "_-" else letter for letter in prefix)
        for prefix in sorted(
            _PREFIXES | {one[0].upper() + one[1:] for one in _PREFIXES}, key=len, reverse=True
        )
    )
)
_FRAGMENT = 6
"""The fewest characters after a prefix that are worth masking when the rest is missing."""
_PIECES = 12
_RANDOM = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\d{6}")
_WORDS = re.compile(r"(?:[a-z]+\d{0,3}[_.-])+[a-z]+\d{0,3}|[a-z]+(?:[A-Z][a-z]{2,}\d{0,3})+(?:V\d)?")

# Every repeat is bounded or possessive, or one minified line would take minutes.
_PASSWORD = r"(?i:pass(?:w(?:or)?d|phrase|code))"
_NAME = rf"(?:{_PASSWORD}|(?i:secret|token|(?:api|access|account|secret|private)[_ -]?key))"
_SIGN = r"[\w+/=.!@#%^&*-]"
_MIXED = rf"(?={_SIGN}{{0,40}}\d)(?={_SIGN}{{0,40}}[A-Za-z])"
_LONG = rf"{_MIXED}(?P<secret>{_SIGN}{{16,200}}+)"
_IS = (
    r"(?:\s(?:for|to|of|on)(?:\s[\w.'’@-]{1,40}){1,5}?)?"
    r"(?:['’]s|\s(?:is|was)(?:\s(?:now|still|just|set\sto|changed\sto))?)[:,]?\s{1,3}"
)
_MAILTO = r"<mailto:[^\s<>|]{1,200}\|[^\s<>|]{1,200}>"
"""A Slack link to an address, which Slack makes of whatever looks like one."""
_VALUE = (
    rf"""[`*“‘"']?(?P<secret>(?![$%{{\[/~]|<(?!mailto:))(?:{_MAILTO}|[^\s"'`“”‘’()\[\]{{}}<>,|\\]){{1,200}}+)"""
    r"(?![(\[])"
)
_CODE_FOLLOWS = r"""(?!["'`]\s{0,9}[,;)}\]])"""
_NOT_A_PASSWORD = re.compile(
    r"(?i:(?:sha|md|base|argon|pbkdf|utf|aes|rsa|oauth|rfc|iso|fido|u?int|bytes|0x)-?\d.*"
    r"|\d+\+?(?:-[a-z-]+|chars?|bits?|days?)|\d{4}-\d\d-\d\d|\w+://.*|1password\b.*)|[A-Z]+-\d+"
)
_VARIABLE = re.compile(r"password\d|[a-z]+\d?(?:_[a-z]+\d?)+|[a-z_]+(?:\.[a-z_][a-z_\d]*)+")
_BASE64 = "[A-Za-z0-9+/]"
_PRIVATE_KEY = re.compile(
    rf"BEGIN\s[A-Z\s]{{0,30}}PRIVATE\sKEY[A-Z\s]{{0,10}}-----(?=[^-]{{0,40}}(?:{_BASE64}{{32}}|{_BASE64}{{4}}…|Proc-Type))\s*+"
    r"(?P<secret>(?:[^-]|-(?!----|…)){40,8000}(?<!\s)(?=\s*-----END)"
    rf"|(?:[^-]|-(?=Type|Info|\d|CBC)){{0,90}}?{_BASE64}{{32}}(?:(?:\s|\\n){{0,9}}[A-Za-z0-9+/=]{{16,}}+|{_BASE64})*+"
    rf"(?:\s{_BASE64}+(?:=+|(?=…))|=*)|{_BASE64}+(?=…))"
)
_PLACEHOLDER = r"\$(?:[{(A-Z_]|[a-z_]+@)|%(?:[({]|s@|[A-Z_]+%)|[{*]|\[secret\]"
_IN_URL = re.compile(
    r""":\s?/\s?/\s?(?P<user>[^\s/:@"<>|]{0,100}+(?:\s[\w-]{0,40})??):(?!//|\d{1,5}[^\w@!-])"""
    rf"""(?:(?P<linked>[^\s/@<]{{0,40}}{_MAILTO})"""
    rf"""|\s?(?P<secret>(?!{_PLACEHOLDER})[^\s"`<>|]{{1,200}}?(?:\s[^\s"`<>|/:]{{1,100}}?)??)"""
    r"""(?:\s?@\s?(?!\w{1,40}/[^\s/"<>|,]{1,40}@)"""
    r"""(?P<host>[\w\[][\w.-]{0,200}+)(?![^\s/"<>|,]{0,99}@)|(?=@?…)))"""
)
_EXAMPLE_HOST = re.compile(
    r"(?i)localhost|127\.0\.0\.1|host(?:name)?\d?|(?:.*\.)?example\.(?:com|net|org)|.*\.(?:example|invalid|test)"
)
_AWS_SECRET = re.compile(
    rf"(?<!{_BASE64})(?={_BASE64}{{40}}|\S{{1,39}}\s\S)(?:{_BASE64}\s?){{39}}{_BASE64}(?!{_BASE64})"
)
_AWS_WORDS = re.compile(r"(?i)secret[\s_-]?(?:access[\s_-]?)?key|aws[\s_-]secret")
_NEAR = 300
"""The most characters between an AWS key's id, or its name, and its secret."""


@dataclass(frozen=True)
class _Rule:
    kind: str
    cues: tuple[str, ...]
    """The pattern is tried only on text that has one of these, in any case."""
    pattern: re.Pattern[str]


_NAMES = ("passw", "passph", "passc", "secret", "token", "key")
_SHAPES = (
    _Rule("a private key", ("-----",), _PRIVATE_KEY),
    _Rule(
        "a Slack webhook",
        ("hooks.slack",),
        re.compile(r"hooks\.slack\.com/services/(?P<secret>T\w+/B\w+/(?:\w{20,}|\w+(?=…)))"),
    ),
    _Rule(
        "a signed web token",
        ("eyj",),
        re.compile(r"(?<![\w-])(?P<secret>eyJ[\w-]{10,}+\.\s?eyJ[\w-]{10,}+\.\s?(?:[\w-]{20,}|[\w-]+(?=…)))"),
    ),
    _Rule(
        "a password or token",
        _NAMES,
        re.compile(rf"""{_NAME}["']?(?:: *\w+)? *(?::=|[:=]) *["'`]{_LONG}["'`]"""),
    ),
    _Rule(
        "a password or token in a setting",
        _NAMES,
        re.compile(rf"{_NAME}(?:=|: +)(?!\w+\.){_LONG}\r?$", re.MULTILINE),
    ),
)
_NAMED_TOKEN = re.compile(
    rf"(?:{_NAME}(?:{_IS}|=|:\s{{1,3}})|Bearer\s|Authorization:\s(?:Basic|[Tt]oken)\s)[`*“\"']?(?!0x|\w+\.[a-z_]+\b)"
    r"(?P<secret>[A-Za-z0-9][\w+/=.~-]{15,2000}+)(?![(\[])"
)
_NAMED_PASSWORD = re.compile(
    rf"""(?:{_PASSWORD}|\b(?i:pwd?))(?:{_IS}{_VALUE.replace("<secret>", "<said>")}"""
    rf"""|(?:(?<=[A-Z])=|=(?!["'])|\*?:\*?\s{{1,3}}|\s=\s(?=[^\s"']{{0,40}}[!@#$])){_VALUE}{_CODE_FOLLOWS})"""
)
_RANDOM_PASSWORD = re.compile(
    rf"""(?:{_PASSWORD}(?:["']?\s?[:=]|(?=\s))|(?<![A-Za-z])(?i:pass)(?:=|:|\sis)|\s(?:-u|--user)\s["']?[\w.@-]{{1,60}}:)"""
    r"""\s?["'`]?(?P<secret>[\w!@#$%^&*+-]{8,200}+)(?![(\[/]|\.\w)"""
)
"""A generated password needs less introduction, as in JSON, a command line or "use password …"."""
_QUOTED_PASSWORD = re.compile(rf"""{_PASSWORD}{_IS}["“`](?P<secret>[^\n"”`\[{{$%]{{12,100}})["”`]""")


def masked(text: str) -> str:
    """Return a text with its credentials masked. Masking it again changes nothing."""
    return _replaced(text, spans) if (spans := spans_in(text)) else text


def masked_value(value: object) -> object:
    """Mask a record's field, if it is a text or holds several."""
    if isinstance(value, tuple | list):
        return tuple(map(masked_value, value))
    return masked(value) if isinstance(value, str) else value


def secrets_in(text: str) -> dict[str, str]:
    """Return each secret, with the most particular kind that fits it."""
    found: dict[str, str] = {}
    for one in _find(text):
        found.setdefault(text[one.start : one.end], one.kind)
    return found


def spans_in(text: str) -> list[tuple[int, int]]:
    """Return where each secret begins and ends, in order."""
    return [(one.start, one.end) for one in _find(text)]


def kinds_in(text: str) -> list[str]:
    return list(dict.fromkeys(one.kind for one in _find(text)))


def masked_lines(lines: Sequence[str]) -> tuple[list[str], list[tuple[int, str]]]:
    """Mask lines that a secret may run across.

    Also return each secret's kind, with its first line's index.
    """
    if not (secrets := _find("\n".join(lines))):
        return list(lines), []
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    spans: dict[int, list[tuple[int, int]]] = {}
    for one in secrets:
        for n in range(bisect_right(starts, one.start) - 1, bisect_right(starts, one.end - 1)):
            spans.setdefault(n, []).append((max(one.start - starts[n], 0), one.end - starts[n]))
    return (
        [_replaced(line, spans[n]) if line and n in spans else line for n, line in enumerate(lines)],
        [(bisect_right(starts, one.start) - 1, one.kind) for one in secrets],
    )


def _replaced(text: str, spans: Sequence[tuple[int, int]]) -> str:
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    return MASK.join(text[end:start] for end, start in zip([0, *ends], [*starts, None], strict=True))


def _find(text: str) -> list[_Secret]:
    """Return the secrets in a text, in order and with none overlapping."""
    if len(text) < 10:
        return []
    lower = text.lower()
    found = list(_tokens(text))
    if "secret" in lower or found:
        found += _aws_secrets(text, [one for one in found if one.kind == _AWS_ID])
    if "/" in text and ("@" in text or "…" in text):
        found += _url_passwords(text)
    cues = {cue for cue in _CUES if cue in lower}
    for rule in _SHAPES if cues else ():
        if not cues.isdisjoint(rule.cues):
            found += (_Secret(*match.span("secret"), rule.kind) for match in rule.pattern.finditer(text))
    if cues:
        found += _named(text, cues)
    return _merged([*found, *_repeats(text, found)]) if found else []


_CUES = {
    *(cue for rule in _SHAPES for cue in rule.cues),
    "pass",
    "pw",
    " -u ",
    "--user",
    "bearer",
    "authorization",
}


def _tokens(text: str) -> Iterator[_Secret]:
    end = 0
    for prefix in _PREFIX.finditer(text):
        start = prefix.start()
        before = text[max(start - 3, 0) : start]
        # A letter may end an escape, as in \n or %20.
        inside_word = before[-1:].isalnum() and before.isascii() and not re.search(r"\\\w$|%\w\w$", before)
        if start >= end and not inside_word and (token := _token_at(text, prefix)):
            end = token.end
            yield token


def _token_at(text: str, prefix: re.Match[str]) -> _Secret | None:
    """Take the pieces after a prefix for as long as they are not words."""
    token, piece_at = _BY_PREFIX[re.sub(r"[\s\\_-]", "", prefix[0]).lower()]
    body, end, pieces = "", prefix.end(), 0
    while pieces < _PIECES and not (token.fixed and len(body) >= token.length):
        match = piece_at.match(text, end)
        if not (match and (piece := match[2])):
            break
        if match[1]:
            completes = token.fixed and _pieces_complete(text, end, token.length - len(body), piece_at)
            names_something = text[match.end() : match.end() + 1] in ("=", "(") or _WORDS.fullmatch(piece)
            if not (completes or (_RANDOM.search(piece) and not names_something)):
                break
        body, end, pieces = body + piece, match.end(), pieces + 1
    if text[end : end + 1].isalnum() and text[end].isascii():
        return None
    whole, random = len(body) >= token.length, bool(_RANDOM.search(body)) and not _WORDS.fullmatch(body)
    if whole and pieces == 1 and text[prefix.start() : end].split()[1:] == []:
        fits = not (token.kind == "a Slack token" and not body[0].isdigit())
    elif whole:
        fits = random or prefix[0] == "AKIA"
    else:
        cut_short = text[end : end + 1] == "…"
        fits = len(body) >= _FRAGMENT and (
            (random and prefix[0].lower() != "sk-" and " " not in prefix[0]) or cut_short
        )
        fits = fits and (cut_short or len(body) >= 2 * _FRAGMENT or end == len(text))
    return _Secret(prefix.start(), end, token.kind) if fits else None


def _pieces_complete(text: str, at: int, missing: int, piece_at: re.Pattern[str]) -> bool:
    """Return whether the next piece or two have exactly the characters that are missing."""
    for _ in range(2):
        if not (match := piece_at.match(text, at)) or not match[2]:
            return False
        at, missing = match.end(), missing - len(match[2])
        if missing == 0:
            is_a_word = len(match[2]) < _FRAGMENT + 2 and re.fullmatch("[A-Z]?[a-z]+", match[2])
            return not (is_a_word or text[at : at + 1].isalnum())
    return False


def _aws_secrets(text: str, ids: Sequence[_Secret]) -> Iterator[_Secret]:
    """Yield AWS secret keys.

    They have no prefix, so they are known by their length and by what is beside them.
    """
    anchors = [*((one.start, one.end) for one in ids), *(one.span() for one in _AWS_WORDS.finditer(text))]
    reached = 0
    for start, end in sorted(anchors):
        at, reached = max(start - _NEAR, reached, 0), end + _NEAR
        while (match := _AWS_SECRET.search(text, at, reached + 82)) and match.start() < reached:
            pieces, at = match[0].split(), match.start() + 1
            key = "".join(pieces)
            changes = len(re.findall(r"[a-z][A-Z0-9]|[A-Z]\d|[A-Z]{2}[a-z]|\d[A-Za-z]", key))
            is_id = re.search("A[KS]IA[A-Z0-9]{16}", key)
            is_hash = re.fullmatch("[0-9a-fA-F]+", key)
            if len(pieces) <= 2 and changes >= 4 and key.lower() != key and not (is_id or is_hash):
                at = match.end()
                yield _Secret(*match.span(), "an AWS secret key")


def _url_passwords(text: str) -> Iterator[_Secret]:
    for match in _IN_URL.finditer(text):
        user, password = match["user"], match["secret"]
        if match["linked"]:
            yield _Secret(*match.span("linked"), "a password in a URL")
            continue
        broken = len(match[0].split()) - 1
        example = _is_example(user, password, (match["host"] or "").rstrip("."))
        cut_port = not match["host"] and (password.isdigit() or "." in user)
        if not (example or cut_port or broken > ("." not in user)):
            yield _Secret(*match.span("secret"), "a password in a URL")


def _is_example(user: str, password: str, host: str) -> bool:
    """Return whether a login is an example: a stock one, or a simple password for a host that is nobody's
    server.
    """
    if password.lower() in ("pass", "password", "pwd") or (user, password) == ("scott", "tiger"):
        return True
    short, word = len(password) < 6, re.fullmatch("[a-z]{1,10}", password)
    if _EXAMPLE_HOST.fullmatch(host):
        return bool(short or word)
    return password == user and bool(short or (word and "." not in host))


def _named(text: str, cues: set[str]) -> Iterator[_Secret]:
    """Yield what follows "the password is", "token:" and the like, if it could not be an ordinary word."""
    if not cues.isdisjoint((*_NAMES, "bearer", "authorization")):
        for match in _NAMED_TOKEN.finditer(text):
            value, start = match["secret"].rstrip("."), match.start("secret")
            is_a_name = _WORDS.fullmatch(value) or value.endswith("PrivateKey")
            if len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 3 and not is_a_name:
                yield _Secret(start, start + len(value), "a password or token")
    if not cues.isdisjoint(("pass", " -u ", "--user")):
        for match in _RANDOM_PASSWORD.finditer(text):
            if _looks_generated(match["secret"]):
                yield _Secret(*match.span("secret"), "a password")
    if cues.isdisjoint(("passw", "passph", "passc", "pw")):
        return
    for match in _NAMED_PASSWORD.finditer(text):
        group = "said" if match["said"] else "secret"
        value, start = match[group].rstrip(".?:;*…"), match.start(group)
        unusual = re.search(r"\d|\w[!@#$%^&*]+\w", value) or re.fullmatch(r"(?:[a-z]{4,}-){3,}[a-z]+", value)
        known = _NOT_A_PASSWORD.fullmatch(value) or (group == "secret" and _VARIABLE.fullmatch(value))
        if len(value) >= 6 and unusual and not known:
            yield _Secret(start, start + len(value), "a password")
    yield from (_Secret(*match.span("secret"), "a password") for match in _QUOTED_PASSWORD.finditer(text))


def _looks_generated(value: str) -> bool:
    mixed = value not in (value.lower(), value.upper()) and len(re.findall(r"\d[A-Za-z]", value)) >= 2
    return mixed and not (_WORDS.fullmatch(value) or _NOT_A_PASSWORD.fullmatch(value))


def _repeats(text: str, found: Sequence[_Secret]) -> Iterator[_Secret]:
    """Yield the same secrets where nothing introduces them.

    One that may be a word counts only as in its URL.
    """
    kinds = {text[one.start : one.end]: one.kind for one in reversed(found)}
    for secret, kind in kinds.items():
        distinct = len(secret) >= 16 or (len(secret) >= 6 and not secret.isalpha())
        wanted, margin = (secret, 0) if distinct else (f":{secret}@", 1)
        at = text.find(wanted)
        while at >= 0:
            yield _Secret(at + margin, at + len(wanted) - margin, kind)
            at = text.find(wanted, at + len(wanted))


def _merged(found: Sequence[_Secret]) -> list[_Secret]:
    """Merge the secrets that overlap.

    Of two that begin together, the one that was found first gives the kind.
    """
    merged: list[_Secret] = []
    for one in sorted(found, key=lambda one: one.start):
        if merged and one.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(one.end, merged[-1].end))
        else:
            merged.append(one)
    return merged

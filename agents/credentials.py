"""Recognises secrets in text, by the shapes that their issuers give them."""

import re

from agents.workshop import FileDiff

_NAME = r"(?i:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)"
_SIGN = r"[\w+/=.!@#%^&*-]"
# Bounded, or one minified line would take minutes.
_RANDOM = rf"(?={_SIGN}{{0,40}}\d)(?={_SIGN}{{0,40}}[A-Za-z])(?P<secret>{_SIGN}{{16,200}}+)"
_KEY_BODY = r"(?=[^-]{0,40}(?:[A-Za-z0-9+/]{32}|Proc-Type))(?P<secret>(?:[^-]|-(?!----)){40,8000}+)"

KINDS = {
    kind: re.compile(pattern, re.MULTILINE)
    for kind, pattern in {
        "a private key": rf"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----{_KEY_BODY}",
        "an AWS access key": r"\b(?P<secret>A[KS]IA[0-9A-Z]{16})\b",
        "a GitHub token": r"\b(?P<secret>gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,})",
        "a GitLab token": r"\b(?P<secret>glpat-[\w-]{20,})",
        "a Slack token": r"\b(?P<secret>(?:xox[abeprs]|xapp)-\d[\w-]{15,})",
        "a Slack webhook": r"hooks\.slack\.com/services/(?P<secret>T\w+/B\w+/\w{20,})",
        "an Anthropic key": r"\b(?P<secret>sk-ant-[\w-]{20,})",
        "an OpenAI key": r"\b(?P<secret>sk-(?:proj-[\w-]{40,}|[A-Za-z0-9]{40,}))",
        "a Stripe key": r"\b(?P<secret>[sr]k_live_\w{20,})",
        "a Google API key": r"\b(?P<secret>AIza[\w-]{35})",
        "an Atlassian token": r"\b(?P<secret>ATATT[\w=-]{40,})",
        "a package registry token": r"\b(?P<secret>npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,})",
        "a signed web token": r"(?<![\w-])(?P<secret>eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})",
        "a password in a URL": r"://[^\s/:@]*:(?!pass(?:word)?@)(?P<secret>[^\s/@$<{%*][^\s/@]{5,})@\w",
        "a password or token": rf"""{_NAME}["']?(?:: *\w+)? *(?::=|[:=]) *["'`]{_RANDOM}["'`]""",
        "a password or token in a setting": rf"{_NAME}(?:=|: +)(?!\w+\.){_RANDOM}\r?$",
    }.items()
}


def secrets_in(text: str) -> dict[str, str]:
    """Each secret, with the most particular kind that fits it."""
    found: dict[str, str] = {}
    for kind, pattern in KINDS.items():
        for match in pattern.finditer(text):
            found.setdefault(match["secret"].strip(), kind)
    return found


def masked(text: str) -> str:
    for secret in sorted(secrets_in(text), key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return text


def masked_diff(file: FileDiff) -> str:
    """Secrets are looked for in the whole files, as a diff may show only some lines of a key."""
    secrets = (secret for text in (file.before, file.after) for secret in secrets_in(text or ""))
    shown = file.unified
    for line in sorted(
        {line.strip() for secret in secrets for line in secret.splitlines()}, key=len, reverse=True
    ):
        shown = shown.replace(line, "[secret]") if len(line) > 3 else shown
    return shown

"""Where code asks Slack, Jira, GitHub, git or any web server to make something."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from evals.conventions.code import Code
from evals.conventions.scopes import Bound, Function, Scope, Site

# A view or an ephemeral message is gone on reload, and to update or delete twice is to do it once.
_SLACK = re.compile(
    r"chat[._](postMessage|meMessage|scheduleMessage|startStream)"
    r"|files[._](upload|upload_v2|getUploadURLExternal|completeUploadExternal|remote[._](add|share))"
    r"|(bookmarks|calls|canvases|conversations|pins|reactions|reminders|usergroups)"
    r"([._]canvases)?[._](add|create|invite)"
)
_VERBS = ("post", "put", "patch", "delete")
_HTTP = ("aiohttp", "httpx", "httpx2", "requests", "urllib3")
_LIBRARIES = {
    **dict.fromkeys(_HTTP, re.compile("|".join(_VERBS))),
    **dict.fromkeys(
        ("github", "jira"),
        re.compile(rf"(create|add|assign|edit|merge|transition|upload)(_\w+)?|update_\w+|{'|'.join(_VERBS)}"),
    ),
    "git": re.compile("push"),
    "slack_sdk": re.compile("send|send_dict"),
}
_UNMISTAKABLE = re.compile(
    r"create_(issues?|pull|review|(issue_|review_)?comment|git_ref|file|issue_link)"
    r"|add_(comment|attachment|remote_link|to_labels)|transition_issue|post|push"
)
"""Enough to go by, where there is no telling what they are called on."""
_PUSH = "git push"
_RUNS = (
    "run",
    "output",
    "text",
    "execute",
    "call",
    "check_call",
    "check_output",
    "Popen",
    "system",
    "partial",
)
_ONLY_LOOKS = ("get", "pop", "count", "startswith", "endswith", "debug", "info", "warning", "error")


class Send(NamedTuple):
    site: Site
    what: str


def sends(code: Code) -> Iterator[Send]:
    yield from _by_name(code)
    yield from _by_argument(code)


def _by_name(code: Code) -> Iterator[Send]:
    """`client.chat_postMessage`, `say`, `jira.create_issue`, `httpx2.post`."""
    patterns = {_SLACK, _UNMISTAKABLE, *_LIBRARIES.values(), re.compile("say|urlopen|Request")}
    telling = re.compile("|".join(pattern.pattern for pattern in patterns))
    renamed = {
        alias for name, aliases in code.index.aliases.items() if telling.fullmatch(name) for alias in aliases
    }
    for name, sites in code.index.uses.items():
        if name in renamed or telling.fullmatch(name):
            yield from (Send(site, f"`{site.text}`") for site in sites if _sends(code, site, name))


def _sends(code: Code, site: Site, name: str) -> bool:
    meanings, call = code.meanings(site), code.index.calls.get(site.node)
    if any(isinstance(one, Scope) for one in meanings):
        return False  # It is ours, so what counts is what it does.
    theirs = [one for one in meanings if isinstance(one, str)]
    if name == "say":
        # Bolt hands it to a listener by its name alone.
        return any(one.startswith("slack_bolt") for one in theirs) or (not theirs and _listens(site.scope))
    for dotted in theirs:
        library, last = dotted.partition(".")[0], dotted.rpartition(".")[2]
        if library in _LIBRARIES and _LIBRARIES[library].fullmatch(last):
            return True
        if dotted in ("urllib.request.urlopen", "urllib.request.Request"):
            return bool(call and call.argument(1, "data"))
    if not isinstance(site.node, ast.Attribute):
        return False
    untyped = all(isinstance(one, str) and "()" in one for one in code.meanings(site.at(site.node.value)))
    return bool(_SLACK.fullmatch(name) or (call and untyped and _UNMISTAKABLE.fullmatch(name)))


def _listens(scope: Scope) -> bool:
    return scope.within("bot.slack") or scope.within("bot.app")


def _by_argument(code: Code) -> Iterator[Send]:
    """`api.call("chat.postMessage")`, `api.send("POST")`, `git.run("push")`, whatever passes the word on."""
    scopes = (*code.index.modules.values(), *code.index.scopes.values())
    carriers = {
        spelling
        for scope in scopes
        for name, bindings in scope.bindings.items()
        for one in bindings
        if isinstance(one, Bound) and one.how != "type" and any(map(_order, _spelled(one.site.node)))
        for spelling in (name, *code.index.aliases.get(name, ()))
    }
    for callee, call in code.index.calls.items():
        assert isinstance(call.node, ast.Call)
        for given in (*call.node.args, *(one.value for one in call.node.keywords)):
            given = given.value if isinstance(given, ast.Starred) else given
            carried = getattr(given, "id", None) in carriers or getattr(given, "attr", None) in carriers
            for node in [one.node for one in code.literals(call.at(given))] if carried else [given]:
                for word in _spelled(node):
                    if (what := _order(word)) and _obeys(code, call.at(callee), word, what):
                        yield Send(call, what)


def _spelled(node: ast.expr) -> list[str]:
    """What it says outright. A command line counts as one string."""
    if isinstance(node, ast.Constant):
        return [node.value] if isinstance(node.value, str) else []
    if isinstance(node, ast.IfExp):
        return [*_spelled(node.body), *_spelled(node.orelse)]
    if isinstance(node, ast.Dict):
        return [word for value in node.values for word in _spelled(value) if word == "in_channel"]
    if isinstance(node, ast.List | ast.Tuple | ast.JoinedStr):
        parts = node.values if isinstance(node, ast.JoinedStr) else node.elts
        words = [word for part in parts for word in _spelled(part)]
        return [f"git {' '.join(words)}" if words[:1] == ["push"] else f"{' '.join(words)} "]
    return []


def _order(word: str) -> str | None:
    if word in ("POST", "PUT", "PATCH", "DELETE", "post"):
        return f"an HTTP {word.upper()}"
    if word == "in_channel":
        return "a reply that the whole channel sees"
    if word == "push" or (word.startswith("git ") and "push" in word.split()):
        return _PUSH
    return word if _SLACK.fullmatch(word) else None


def _obeys(code: Code, callee: Site, word: str, what: str) -> bool:
    """False where the word is only looked up, logged or kept."""
    name = getattr(callee.node, "attr", None) or getattr(callee.node, "id", "")
    if word == "post":
        return name in ("request", "send", "stream")
    if what == _PUSH:
        # It is also an event and a permission. Whatever of ours runs git takes *arguments.
        ours = [one.node for one in code.scopes(callee)]
        return any(isinstance(one, Function) and one.args.vararg for one in ours) or name in _RUNS
    if name in _ONLY_LOOKS or name.endswith("Error"):
        return False
    return not any(one.is_class for one in code.scopes(callee))

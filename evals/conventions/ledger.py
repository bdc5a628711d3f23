"""Nothing is created outside except through the ledger.

The ledger's path is the methods of the Writes in the routing table, the functions that are handed to it in
an WriteRequest, and all that those call. Code off that path may neither send, nor use anything on it that sends.
"""

from collections.abc import Iterator

from evals.conventions.code import Code
from evals.conventions.references import calls_to, handed_over, leading_to, named
from evals.conventions.roster import classes_of
from evals.conventions.scopes import Scope, Site
from evals.conventions.sends import sends
from evals.conventions.table import FILE, WORDS, Table
from evals.conventions.violation import Violation

LEDGER, ERRAND = "bot.engine.ledger.Ledger", "bot.engine.ledger.WriteRequest"
FIX = f"do it in a Write that is listed in {FILE}, or in the `send` of an WriteRequest given to Ledger.create"

INBOUND = "bot.local.courier.Courier._by_http"
"""Here the stand-in Slack delivers an event to the bot, so this POST goes the other way."""
PROBES = (
    "bot.services.git.Mirror.require_right_to_push",
    "bot.integrations.github.access._may_create",
    "bot.services.jira.Jira._require_scope_to_write",
)
"""Each tries a token with a dry run or an empty request, which can create nothing."""


def check(code: Code, table: Table) -> Iterator[Violation]:
    found = [
        one for one in sends(code) if _in_product(one.site) and one.site.scope.path not in (INBOUND, *PROBES)
    ]
    entrusted = set(_entrusted(code))
    senders = leading_to(
        code, (one.site.scope for one in found), lambda s: _in_product(s) and s not in entrusted
    )
    path = _path(code, senders, {*table.writes, *(one for site in entrusted for one in code.scopes(site))})

    for site, what in found:
        if site.scope not in path:
            yield site.breaks(
                "ledger", f"{what} writes outside, and no Write or WriteRequest leads here", FIX
            )
    for sender in path & senders.keys():
        for site in senders[sender]:
            if site.scope not in path:
                yield site.breaks(
                    "ledger", f"`{site.text}` writes outside, and is used here without the ledger", FIX
                )
    for site in filter(_in_product, named(code, "send")):
        receiver = getattr(site.node, "value", None)
        on_errand = receiver and any(cls.path == ERRAND for cls in classes_of(code, site.at(receiver)))
        if on_errand and not site.scope.within(LEDGER) and site not in entrusted and site.scope not in path:
            yield site.breaks(
                "ledger", "an WriteRequest is sent without the ledger", "give it to Ledger.create"
            )


def _entrusted(code: Code) -> Iterator[Site]:
    """The mentions of a function that only put it in the ledger's hands."""
    for call in calls_to(code, ERRAND):
        yield from handed_over(code, call.argument(1, "send"))
        yield from handed_over(code, call.argument(2, "find"))
    for call in calls_to(code, f"{LEDGER}.look"):
        yield from handed_over(code, call.argument(1, "find"))
    # What the ledger has a receipt for is updated directly, and the ledger is told.
    telling = {call.scope for call in calls_to(code, f"{LEDGER}.updated")}
    for call in calls_to(code, f"{WORDS}.Write.update"):
        if call.scope in telling:
            yield from (site for site in named(code, "update") if code.index.calls.get(site.node) == call)


def _path(code: Code, senders: dict[Scope, list[Site]], entries: set[Scope]) -> set[Scope]:
    def direct(site: Site) -> bool:
        """The engine calls any Write that is in the table, which is not any class that is shaped like one."""
        return not any(one.within(f"{WORDS}.Write") for one in code.scopes(site))

    callers = {sender: {site.scope for site in sites if direct(site)} for sender, sites in senders.items()}
    path = set(entries)
    while more := {sender for sender in callers.keys() - path if callers[sender] & path}:
        path |= more
    return path


def _in_product(site: Site) -> bool:
    return not site.scope.within("evals")

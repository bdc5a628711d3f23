"""Recognises a finding again when its line has moved or its words have changed."""

import re
from collections.abc import Sequence

from agents.base import Context
from agents.records import short_hash
from agents.records.findings import READ_RECORDS, Finding, Review
from agents.repositories.change import ProposedChange
from agents.text import lines_of

NEAR = 3
"""How many lines on each side identify a finding's place."""
ALIKE = 0.4
"""The share of their words that two findings have in common, at which they are taken to say the same."""
_FILLER = re.compile(r"the|and|for|that|this|with|when|are|not|its|has|can|will|which|from|but|should")


def with_anchors(finding: Finding, text: str) -> Finding:
    """Return a finding with hashes of its line and those near it, given its file's text."""
    lines, at = lines_of(text), finding.line - 1
    near = [*lines[max(at - NEAR, 0) : at], *lines[at + 1 : at + 1 + NEAR]]
    around = tuple(_line_hash(line) for line in near if re.search(r"\w{3}", line))
    return finding.model_copy(update={"anchor": _line_hash("".join(lines[at : at + 1])), "around": around})


def earlier_findings(proposal: ProposedChange, ctx: Context) -> dict[str, object]:
    """Return what `heard.md` needs."""
    return {
        # Their words would pass on what they were told, perhaps to a public comment.
        "rejected": [one for one in _rejected(ctx) if one.by not in READ_RECORDS],
        "noted": _earlier_nits(proposal, ctx),
        "standing": still_open(proposal),
        "remarks": [remark.text for remark in ctx.step.remarks],
    }


def still_open(proposal: ProposedChange) -> list[Finding]:
    """Return the findings that the model must make again if they are to stay.

    Code finds its own again by itself.
    """
    by_model = (one for one in proposal.earlier if one.by != "tests" or not one.grounds)
    return list(by_model) if proposal.replaces else []


def finish_review(
    verdict: Review, found: Sequence[Finding], proposal: ProposedChange, ctx: Context
) -> list[Review | Finding]:
    """Return the review with its counts, then what people have still to hear, blockers first."""
    found = list({(one.point, one.line): one for one in found}.values())
    rejected, noted = _rejected(ctx), _earlier_nits(proposal, ctx)
    # What stands is matched too, so that rejecting one finding does not silence another on its line.
    twins = _paired(found, [*rejected, *noted, *proposal.earlier])
    settled = {one.point for one in rejected}
    unsettled = [
        one
        for one in found
        if twins.get(one) not in rejected
        if one.point not in settled or twins.get(one) in proposal.earlier
    ]
    kept = [
        one.model_copy(update={"commit": proposal.commit, "key": _key(one, twins.get(one), proposal)})
        for one in sorted(unsettled, key=lambda one: (not one.blocks, one.path, one.line))
        if one.blocks or twins.get(one) not in noted
    ]
    blockers = sum(one.blocks for one in kept)
    counts = {"blockers": blockers, "nits": len(kept) - blockers, "overruled": len(found) - len(unsettled)}
    return [verdict.model_copy(update=counts), *kept]


def _rejected(ctx: Context) -> list[Finding]:
    return [saved.record for saved in ctx.run.rejected(Finding)]


def _earlier_nits(proposal: ProposedChange, ctx: Context) -> list[Finding]:
    """Return the nits of earlier rounds, whose cards stay. One may still come back as a blocker."""
    earlier = () if proposal.replaces else ctx.step.so_far(Finding)
    return [saved.record for saved in earlier if not saved.record.blocks]


def _key(finding: Finding, twin: Finding | None, proposal: ProposedChange) -> str:
    """Return a finding's key. One that still holds keeps its key, and so its id."""
    if twin and twin.key and twin in proposal.earlier:
        return twin.key
    return short_hash([proposal.commit, finding.hash])


def _paired(found: Sequence[Finding], known: Sequence[Finding]) -> dict[Finding, Finding]:
    """Return each new finding with the known one that it repeats: the closest first, and none twice."""
    pairs = [(new, old) for new in found for old in known if _repeats(new, old)]
    twins: dict[Finding, Finding] = {}
    for new, old in sorted(pairs, key=lambda pair: (_overlap(*pair), _same_line(*pair)), reverse=True):
        if new not in twins and old not in twins.values():
            twins[new] = old
    return twins


def _repeats(new: Finding, old: Finding) -> bool:
    if new.point == old.point:
        return True
    if new.grounds and old.grounds:
        return bool({*new.grounds} & {*old.grounds}) and (new.path == old.path or _same_line(new, old))
    if _same_line(new, old) and new.by == old.by and (old.blocks or not new.blocks):
        return True
    return (_same_line(new, old) or _close(new, old)) and _overlap(new, old) >= ALIKE


def _same_line(new: Finding, old: Finding) -> bool:
    """Return whether two findings are about the same line.

    A line such as `return None` may occur many times, so its neighbours count too.
    """
    if not old.anchor or new.anchor != old.anchor:
        return False
    if new.path != old.path:
        return len(old.around) > 1 and new.around == old.around  # The file was renamed.
    shared = len({*new.around} & {*old.around})
    return 2 * shared >= min(len({*new.around}), len({*old.around}))


def _close(new: Finding, old: Finding) -> bool:
    return new.path == old.path and bool({new.anchor, *new.around} & {old.anchor, *old.around})


def _overlap(new: Finding, old: Finding) -> float:
    ours, theirs = _stems(new.text), _stems(old.text)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _stems(text: str) -> set[str]:
    words = re.findall(r"\w{3,}|\d+", text.casefold())
    return {word if "_" in word else word[:5] for word in words if not _FILLER.fullmatch(word)}


def _line_hash(line: str) -> str:
    return short_hash(line.split())[:8]

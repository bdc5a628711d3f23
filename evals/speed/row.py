"""What a measure reports."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Row:
    measure: str
    figures: str
    target: str
    met: bool | None
    """None if it has no target."""


def at_most(measure: str, ours: float, baseline: float, unit: str, limit: float | None) -> Row:
    figures = f"{unit.format(ours)} / {unit.format(baseline)} = {ours / baseline:.2f}x"
    if limit is None:
        return Row(measure, figures, "none", None)
    return Row(measure, figures, f"at most {limit}x", ours <= limit * baseline)


def at_least(measure: str, baseline: float, ours: float, unit: str, gain: float) -> Row:
    return replace(
        at_most(measure, baseline, ours, unit, None), target=f"at least {gain}x", met=baseline >= gain * ours
    )

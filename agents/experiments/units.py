"""Units of measure and currencies, in cells and in the names of columns and criteria."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

COUNT, TIME, BYTES = "count", "time", "bytes"
CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩₽₺]|(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|INR|CNY|SEK|NOK|DKK|PLN|BRL|MXN|SGD|ZAR)"

_SIZES = {
    TIME: {
        "ns nanosecond": "1e-9",
        "us μs µs usec microsecond": "1e-6",
        "ms msec millisecond": "1e-3",
        "s sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "d day": "86400",
    },
    BYTES: {
        "b byte": "1",
        **{f"{prefix}b": f"1e{3 * power}" for power, prefix in enumerate("kmgt", 1)},
        **{f"{prefix}ib": str(1024**power) for power, prefix in enumerate("kmgt", 1)},
    },
    "bits a second": {"bps": "1", "kbps": "1e3", "mbps": "1e6", "gbps": "1e9"},
    "usd": {"$ us$": "1"},
    "eur": {"€": "1"},
    "gbp": {"£": "1"},
}
_SCALES = {"k": 3, "K": 3, "thousand": 3, "M": 6, "million": 6, "B": 9, "bn": 9, "billion": 9}
_SCALED = re.compile(rf"(?P<money>{CURRENCY})? ?(?P<scale>{'|'.join(_SCALES)}|m)s?(?: (?P<rest>.+))?")


@dataclass(frozen=True)
class Unit:
    kind: str
    size: Decimal = Decimal(1)
    per: "Unit | None" = None
    scale: int = 0
    """The power of ten that a suffix adds, as in 1.2k."""
    known: bool = True

    @property
    def unscaled(self) -> "Unit":
        return replace(self, scale=0)

    @property
    def in_base(self) -> Decimal:
        return self.size.scaleb(self.scale) / (self.per.in_base if self.per else 1)

    def in_terms_of(self, other: "Unit") -> Decimal | None:
        """Return the factor that converts this unit to another, or None if none does.

        Under "Cost ($/month)", a cell's $ is for a month too.
        """
        if self.kind != other.kind or (self.per and other.per and self.per.kind != other.per.kind):
            return None
        if self.per and other.per:
            return self.in_base / other.in_base
        return replace(self, per=None).in_base / replace(other, per=None).in_base


_KNOWN = {
    name: Unit(kind, Decimal(size))
    for kind, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
} | dict.fromkeys(("rps", "qps", "tps", "fps"), Unit(COUNT, per=Unit(TIME)))


@lru_cache(maxsize=1024)
def unit_of(symbol: str) -> Unit:
    """Parse a unit's symbol. One that is not known can be compared only with itself."""
    top, *bottom = (part.strip() for part in re.split(r"/|\bper\b", symbol, maxsplit=1))
    if bottom:
        unit = unit_of(top)
        return replace(unit if unit.known else Unit(COUNT), per=unit_of(bottom[0]))
    if (scaled := _SCALED.fullmatch(top)) and (scaled["scale"] != "m" or scaled["money"]):
        rest = scaled["money"] or scaled["rest"]
        unit = unit_of(rest) if rest and unit_of(rest).known else Unit(COUNT)
        return replace(unit, scale=_SCALES.get(scaled["scale"], 6))
    name = top.casefold()
    if found := _KNOWN.get(name) or ((len(name) > 3 or name == "hrs") and _KNOWN.get(name.removesuffix("s"))):
        return found
    if re.fullmatch(CURRENCY, top.upper()):
        return Unit(name)
    return Unit(name.removesuffix("s"), known=False)


@lru_cache(maxsize=4096)
def split_unit(name: str) -> tuple[str, Unit | None]:
    """Return a column's or a metric's name without its unit, and the unit: `Latency (ms)`, `latency_ms`."""
    bracketed = re.fullmatch(r"(.*\S)\s*[(\[](?:in )?([^()\[\]]+)[)\]]", name)
    if bracketed and (unit := unit_of(bracketed[2])).known:
        return bracketed[1], unit
    # As a last word, these more often mean a minimum, a variant or a rate's denominator.
    suffixed = re.fullmatch(
        r"(.*?[^\W_])(?:[ _]in)?(?<![ _]per)[ _-](?!(?i:min|[bdhkm]|us|day)$)([^\s_/-]+)", name
    )
    if suffixed and (unit := unit_of(suffixed[2])).known:
        return suffixed[1], unit
    return name, None

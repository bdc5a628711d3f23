"""Reads rows from JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from bot.features.experiments.readers.cells import Row, Unreadable, with_unit
from bot.features.experiments.readers.vocabulary import (
    IDS,
    METRIC,
    NAMES,
    STEPS,
    Vocabulary,
    columns_named,
    is_folder,
    is_statistic,
    normalised,
    of_statistic,
)

COLLECTIONS = (
    "runs",
    "experiments",
    "results",
    "trials",
    "rows",
    "records",
    "items",
    "data",
    "log history",
    "history",
)
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, parse_constant=str)
_SPACE = re.compile(r"\s*")


def rows_of(text: str, known: Vocabulary) -> list[Row]:
    try:
        values = list(_values(text))
        return _rows(values[0] if len(values) == 1 else values, known)
    except json.JSONDecodeError as error:
        cause, where = error.msg.removesuffix(" at"), f"line {error.lineno}, column {error.colno}"
        raise Unreadable(f"It is not valid JSON: {cause} at {where}.") from None
    except (RecursionError, ArithmeticError):
        raise Unreadable("It is nested too deeply, or has a number that is out of all range.") from None


def _values(text: str) -> Iterator[Any]:
    place = 0
    while (space := _SPACE.match(text, place)) and space.end() < len(text):
        value, place = _DECODER.raw_decode(text, space.end())
        yield value


def _rows(value: Any, known: Vocabulary) -> list[Row]:
    if isinstance(value, list):
        if _all(value, list):
            if not _all(value[0], str):
                raise Unreadable('It has no column names. With pandas, use to_json(orient="records").')
            return [dict(zip(value[0], map(_cell, row), strict=False)) for row in value[1:]]
        return [dict(_flat(item)) for item in value if isinstance(item, dict)]
    if not (isinstance(value, dict) and value):
        return []
    if isinstance(value.get("data"), list) and ("columns" in value or "index" in value):
        return _split(value)
    for key in columns_named(COLLECTIONS, value):
        if _all(value[key], dict) and not _pairs(value[key]):
            return _with_the_rest(_rows(value[key], known), value, key)
    if _all(value, list) and len(set(map(len, value.values()))) == 1 and not any(map(_pairs, value.values())):
        rows = [dict(_flat(dict(zip(value, row, strict=True)))) for row in zip(*value.values(), strict=True)]
        # Keras's history has no column for the epoch.
        history = "loss" in value and not columns_named((*NAMES, *IDS, *STEPS, "model"), value)
        return [{"epoch": Decimal(n), **row} for n, row in enumerate(rows)] if history else rows
    figures = any(_statistics(item) or _is_value(item) for item in value.values())
    if _all(value, dict) and figures and known.has_metric(value):
        return [dict(_flat(value))]
    if _all(value, dict) and (_by_number(value) or "macro avg" in value or not any(map(is_folder, value))):
        return _indexed(value, known)
    return [dict(_flat(value))]


def _all(values: Any, kind: type) -> bool:
    values = list(values.values()) if isinstance(values, dict) else values
    return isinstance(values, list) and bool(values) and all(isinstance(item, kind) for item in values)


def _statistics(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and all(map(is_statistic, value))


def _is_value(value: Any) -> bool:
    return isinstance(value, dict) and "value" in value and set(value) <= {"value", "desc", "unit"}


def _by_number(value: dict[str, dict[str, Any]]) -> bool:
    return all(key.isdigit() for inner in value.values() for key in inner)


def _split(value: dict[str, Any]) -> list[Row]:
    """Read the "split" orient of pandas, or a W&B table."""
    data, columns, index = value["data"], value.get("columns"), value.get("index")
    index = index if isinstance(index, list) and len(index) == len(data) else [None] * len(data)
    if not (isinstance(columns, list) and _all(data, list)):
        return [{str(name): _cell(cell) for name, cell in zip(index, data, strict=True)}]
    return [
        {"": _cell(name), **dict(_flat(dict(zip(map(str, columns), row, strict=False))))}
        for name, row in zip(index, data, strict=True)
    ]


def _indexed(value: dict[str, dict[str, Any]], known: Vocabulary) -> list[Row]:
    """Read the "index" or "columns" orient of pandas. Where the metrics are shows which it is."""
    inner = list(dict.fromkeys(key for nested in value.values() for key in nested))
    if _by_number(value) or (known.has_metric(value) and not known.has_metric(inner)):
        value = {name: {column: cells.get(name) for column, cells in value.items()} for name in inner}
    return [{"": name, **dict(_flat(cells))} for name, cells in value.items()]


def _with_the_rest(rows: list[Row], value: dict[str, Any], key: str) -> list[Row]:
    """Add to each run what stands beside the list of runs, such as the size of the data set."""
    rest = dict(_flat({name: item for name, item in value.items() if name not in (key, "schema")}))
    if any(
        columns_named((*NAMES, *IDS, "model"), row) or row.get("") for row in rows
    ) and "history" not in normalised(key):
        rest = {name: cell for name, cell in rest.items() if name not in columns_named((*NAMES, *IDS), rest)}
    return [rest | row for row in rows]


def _pairs(value: Any) -> bool:
    """Return whether the value is a list of keys and values, as MLflow writes."""
    plain = isinstance(value, list) and _all(value, dict)
    return plain and all(
        "value" in pair
        and columns_named(METRIC, pair)
        and not columns_named(("run", "experiment", *IDS), pair)
        for pair in value
    )


def _flat(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if _pairs(value):
        steps = sorted(value, key=lambda item: item["step"] if isinstance(item.get("step"), Decimal) else 0)
        value = {
            _pair_name(item): {key: item[key] for key in item if key in ("value", "unit")} for item in steps
        }
        value = {name: item if "unit" in item else item["value"] for name, item in value.items()}
    if path and _is_value(value):
        yield path, with_unit(_cell(value["value"]), _cell(value.get("unit")))
    elif path and _statistics(value) and not any(isinstance(item, dict | list) for item in value.values()):
        yield from ((of_statistic(label, path), _cell(item)) for label, item in value.items())
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        if _all(value, Decimal):
            yield path, value[0] if len(value) == 1 else f"{len(value)} values"
    else:
        yield path, _cell(value)


def _pair_name(pair: dict[str, Any]) -> str:
    return "/".join(
        str(pair[key]) for key in (*columns_named(("split",), pair), columns_named(METRIC, pair)[0])
    )


def _cell(value: Any) -> str | Decimal | None:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str | Decimal) else None

"""Reports the values in controls as Slack does, and makes the checks that its client makes first."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any

from bot.local.errors import Impossible
from bot.local.models import Json
from bot.local.validation import controls

STATELESS = ("button", "overflow")


def inputs(blocks: Sequence[Json]) -> list[Json]:
    return [block for block in blocks if block["type"] == "input"]


def label(block: Json) -> str:
    return str(block["label"]["text"])


def initial(control: Json) -> Any:
    """Return the value that a control holds before anyone changes it."""
    match control["type"]:
        case "static_select":
            return control.get("initial_option", {}).get("value")
        case "checkboxes" | "multi_static_select":
            return [option["value"] for option in control.get("initial_options", ())]
        case "timepicker":
            return control.get("initial_time")
    return control.get("initial_value") or control.get("initial_date") or control.get("initial_user")


def state(control: Json, entry: Any) -> Json:
    """Return Slack's report of a control that holds `entry`.

    An option is given by value or label, a user by id or as an actor, and True ticks every box.
    """
    reported: Json
    match control["type"]:
        case "button":
            reported = {key: control[key] for key in ("text", "value", "style") if key in control}
        case "overflow":
            chosen = _option(control, entry)
            reported = {"selected_option": {key: chosen[key] for key in ("text", "value")}}
        case "static_select":
            reported = {"selected_option": _option(control, entry) if entry else None}
        case "checkboxes" | "multi_static_select":
            reported = {"selected_options": _options(control, entry)}
        case "users_select":
            reported = {"selected_user": getattr(entry, "id", entry) or None}
        case "datepicker":
            reported = {"selected_date": _day(entry) if entry else None}
        case "timepicker":
            zone = {"timezone": control["timezone"]} if "timezone" in control else {}
            reported = {"selected_time": _time(entry) if entry else None} | zone
        case _:
            text = str(entry or "")
            reported = {"value": (text if control.get("multiline") else text.replace("\n", " ")) or None}
    return {"type": control["type"]} | reported


def picker_values(blocks: Sequence[Json], picked: Json) -> Json:
    """Return the values of the pickers outside input blocks, which Slack reports along with a form's."""
    values: Json = {}
    for block in blocks:
        for control in controls(block):
            if block["type"] != "input" and control["type"] not in STATELESS:
                block_id, action_id = block["block_id"], control["action_id"]
                entry = picked.get(block_id, {}).get(action_id) or state(control, initial(control))
                values.setdefault(block_id, {})[action_id] = entry
    return values


def fill(blocks: Sequence[Json], entries: Mapping[str, Any]) -> tuple[Json, dict[str, str]]:
    """Return a view's values, and their errors by block id. `entries` are by label or by block id."""
    unused, values, faults = dict(entries), {}, {}
    for block in inputs(blocks):
        control = block["element"]
        entry = unused.pop(label(block) if label(block) in unused else block["block_id"], initial(control))
        values[block["block_id"]] = {control["action_id"]: state(control, entry)}
        if fault := _fault(block, entry):
            faults[block["block_id"]] = fault
    if unused:
        raise Impossible(f"There is no field {list(unused)}, only {[label(one) for one in inputs(blocks)]}.")
    return values, faults


def _fault(block: Json, entry: Any) -> str | None:
    control = block["element"]
    if not entry:
        return None if block.get("optional") else "Please complete this required field."
    if (most := control.get("max_selected_items")) and len(_options(control, entry)) > most:
        return f"Choose at most {most}."
    if control["type"] == "plain_text_input":
        shortest, longest = control.get("min_length", 0), control.get("max_length", 3000)
        if len(str(entry)) > longest:
            return f"Enter at most {longest:,} characters. This has {len(str(entry)):,}."
        if len(str(entry)) < shortest:
            return f"Enter at least {shortest:,} characters."
    return None


def _options(control: Json, entry: Any) -> list[Json]:
    if entry is True:
        return list(control["options"])
    wanted = [entry] if entry and isinstance(entry, str) else entry or ()
    return [_option(control, one) for one in wanted]


def offers(control: Json, wanted: object) -> bool:
    return any(str(wanted) in (option["value"], option["text"]["text"]) for option in control["options"])


def _option(control: Json, wanted: object) -> Json:
    options: list[Json] = control["options"]
    by_label = {option["text"]["text"]: option for option in options}
    if found := (by_label | {option["value"]: option for option in options}).get(str(wanted)):
        return found
    raise Impossible(f"There is no option “{wanted}”, only {list(by_label)}.")


def _time(entry: object) -> str:
    try:
        return dt.time.fromisoformat(str(entry)).isoformat("minutes")[:5]
    except ValueError:
        raise Impossible(f"“{entry}” is not a time, such as 09:30.") from None


def _day(entry: object) -> str:
    try:
        return dt.date.fromisoformat(str(entry)).isoformat()
    except ValueError:
        raise Impossible(f"“{entry}” is not a date.") from None

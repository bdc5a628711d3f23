"""Reads the exports of new Teams and Otter: a row with a name and a time, then the words."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.transcripts import markup, names, summaries, times
from bot.transcripts.turns import ParsedFile, Turn

_HEAD = re.compile(rf"(?:(?P<name>\S.{{0,80}}?)(?P<gap>\s{{1,8}}))?(?P<time>{times.TIME})")
_TEAMS_NOTICE = re.compile(r"(.{1,80}) (?:started|stopped) transcription")
_TEAMS_TITLE = re.compile(r".{1,200}-Meeting (?:Recording|Transcript)")
_OTTER_NOTICE = re.compile(r"Transcribed by (?:https://)?otter\.ai/?")


def read(rows: Sequence[str]) -> ParsedFile | None:
    bare = [markup.bare(row) for row in rows]
    heads = _heads(bare)
    speakers = {head["name"] for head in heads.values()}
    notices = {at for at, row in enumerate(bare) if _is_notice(row, speakers)}
    otter = any(_OTTER_NOTICE.fullmatch(bare[at]) for at in notices)
    teams = bool(_TEAMS_TITLE.fullmatch(bare[0]) or (notices and not otter))
    certain = (teams or otter) and not markup.has_code_block(rows)
    named = sum(bool(head["name"]) for head in heads.values())
    labelled = sum(
        bool((label := names.split_label(row)) and names.looks_like_name(label[0])) for row in bare
    )
    if labelled > named and labelled * 2 >= len(heads):
        return None
    if not heads:
        return ParsedFile("teams", []) if certain and len(rows) < 12 else None
    turns: list[Turn] = []
    speaking = False
    for at, row in enumerate(rows):
        if head := heads.get(at):
            turns.append(Turn(head["name"], start=times.seconds(head["time"])))
            speaking = True
        elif markup.is_rule(row) or summaries.opens(rows, at):
            speaking = False
        elif speaking and row and not markup.is_heading(row) and at not in notices:
            turns[-1].rows.append(row)
    if times.is_time_of_day(turns):
        times.count_from_first(turns)
    teams = teams or any(head["gap"] == "   " for head in heads.values())
    return ParsedFile("teams" if teams else "otter", turns, rows[: min(heads)], certain)


def _is_notice(row: str, speakers: set[str]) -> bool:
    if teams := _TEAMS_NOTICE.fullmatch(row):
        return teams[1] in speakers or teams[1].islower() or names.looks_like_name(teams[1])
    return bool(_OTTER_NOTICE.fullmatch(row))


def _heads(rows: Sequence[str]) -> dict[int, re.Match[str]]:
    """Return the rows that begin a turn, by index.

    The tools leave a wide gap before the time. After one space, "Until 10:30" may be speech or a date.
    """
    found = {at: head for at, row in enumerate(rows) if row[-1:].isdigit() and (head := _HEAD.fullmatch(row))}
    found = {
        at: head for at, head in found.items() if not re.search(r"\b20\d\d\b|: |:$|,$", head["name"] or "")
    }
    wide = {head["name"] for head in found.values() if head["name"] and head["gap"] != " "}
    narrow = Counter(head["name"] for head in found.values() if head["gap"] == " ")
    return {
        at: head
        for at, head in found.items()
        if head["name"] in wide
        or (not head["name"] and (at == 0 or not rows[at - 1] or not wide))
        or (
            head["name"]
            and names.looks_like_name(head["name"])
            and (not wide or not rows[at - 1] or narrow[head["name"]] > 1)
        )
    }

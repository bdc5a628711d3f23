"""Every table. Times are seconds since the epoch; users and channels are Slack ids."""

from bot.store.tables.base import RecordState, Row, RunState, StepState, TurnState, Verdict
from bot.store.tables.outside import (
    InboxRow,
    IntentRow,
    PageRow,
    PlaceRow,
    ProposalRow,
    PullRow,
    RedCheckRow,
    WatchRow,
)
from bot.store.tables.privacy import HomeRow, PrivateChannelRow, SuspendedLinkRow
from bot.store.tables.prompts import CaseRow, PromptFaultRow, PromptRow
from bot.store.tables.records import CounterRow, LinkRow, OwnerRow, RecordRow, ReviewRow, RevisionRow
from bot.store.tables.rhythm import BlockerRow, ParticipantRow, ScheduleRow, StandupRow, TurnRow
from bot.store.tables.runs import (
    UNASKED,
    AuditRow,
    CallRow,
    LegRow,
    NotebookRow,
    ReplyRow,
    RunRow,
    SteerRow,
    StepRow,
    TranscriptRow,
)
from bot.store.tables.search import IndexedRow, PassageRow, TermRow, VectorRow

__all__ = [
    "UNASKED",
    "AuditRow",
    "BlockerRow",
    "CallRow",
    "CaseRow",
    "CounterRow",
    "HomeRow",
    "InboxRow",
    "IndexedRow",
    "IntentRow",
    "LegRow",
    "LinkRow",
    "NotebookRow",
    "OwnerRow",
    "PageRow",
    "ParticipantRow",
    "PassageRow",
    "PlaceRow",
    "PrivateChannelRow",
    "PromptFaultRow",
    "PromptRow",
    "ProposalRow",
    "PullRow",
    "RecordRow",
    "RecordState",
    "RedCheckRow",
    "ReplyRow",
    "ReviewRow",
    "RevisionRow",
    "Row",
    "RunRow",
    "RunState",
    "ScheduleRow",
    "StandupRow",
    "SteerRow",
    "StepRow",
    "StepState",
    "SuspendedLinkRow",
    "TermRow",
    "TranscriptRow",
    "TurnRow",
    "TurnState",
    "VectorRow",
    "Verdict",
    "WatchRow",
]

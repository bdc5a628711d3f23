"""The states, columns and naming that the tables share."""

import time
from typing import Annotated, Any, ClassVar, Literal

from sqlalchemy import JSON, Double, ForeignKey, MetaData, String
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, mapped_column

from agents.records import Weight

RunState = Literal["active", "waiting", "cancelled", "forgotten"]
StepState = Literal[
    "queued",
    "running",
    "paused",
    "done",
    "idle",
    "declined",
    "skipped",
    "failed",
    "asking",
    "held",
    "waived",
    "unsure",
    "replaced",
]
RecordState = Literal["given", "checking", "aside", "open", "approved", "rejected", "retired"]
Verdict = Literal["approved", "rejected", "reopened"]
TurnState = Literal["due", "answered", "skipped", "away", "missing"]

Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[float, mapped_column(default=time.time)]
RunId = Annotated[int, mapped_column(ForeignKey("runs.id"), index=True)]
RecordId = Annotated[int, mapped_column(ForeignKey("records.id", ondelete="CASCADE"), index=True)]
RecordName = Annotated[str, mapped_column(ForeignKey("records.name", ondelete="CASCADE"), primary_key=True)]
# PostgreSQL can compare a JSONB column's default with the migrations', but not a JSON one's.
Sentences = Annotated[
    list[str], mapped_column(JSON().with_variant(JSONB, "postgresql"), default=list, server_default="[]")
]

# Buttons carry row ids, so the id of an erased row must never be given to another.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        float: Double,
        dict[str, Any]: JSON,
        list[int]: JSON,
        list[str]: JSON,
        **dict.fromkeys((RunState, StepState, RecordState, Verdict, TurnState, Weight), String),
    }

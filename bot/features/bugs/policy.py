"""Erases a report when the card that it is about is forgotten, as it is likely to quote the card."""

from sqlalchemy import delete, update

from agents.records.bug_report import Report
from bot.engine.policy import Policy
from bot.engine.run import Run
from bot.store.tables import RecordRow, StepRow, TranscriptRow


class ReportPolicy(Policy):
    kinds = (Report,)

    def on_redaction(self, run: Run, row: RecordRow) -> None:
        run.session.execute(delete(TranscriptRow).filter_by(run_id=row.run_id))
        run.session.execute(update(StepRow).filter_by(run_id=row.run_id).values(remark=None))

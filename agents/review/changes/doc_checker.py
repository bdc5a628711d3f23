"""Finds the docs that a pull request makes untrue."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from agents.base import NO_KEY, Agent, Context, NeedsModel
from agents.code.documents import is_own_prose
from agents.code.listing import left_out, listing, named
from agents.code.test_parsing import belongs_to_tests
from agents.records.findings import Finding, Review
from agents.records.pull import Pull
from agents.repositories.change import MAX_INTENT, ProposedChange, nothing_to_check, proposed_change
from agents.repositories.material import quoted
from agents.repositories.passages import Passages
from agents.repositories.repeated_findings import earlier_findings, finish_review, with_anchors
from agents.review.changes.doc_passages import candidates, is_doc, nearest_first
from agents.text import clipped, counted
from agents.text.credentials import masked

MOST_DOCS = 300
_LOCKS = (".lock", "-lock.json", "-lock.yaml", "go.sum")


class Outdated(BaseModel):
    document: int
    lines: list[int] = Field(description="The line or adjacent lines of that document that are now untrue.")
    reason: str = Field(description="One sentence: what the change makes true instead.")


class DocsReply(BaseModel):
    outdated: list[Outdated] = Field(description="The most misleading first. Usually empty.")


class DocChecker(Agent[Pull, Review | Finding]):
    name = "doc_checker"
    group = "review"
    title = "Docs"
    produces = (Review, Finding)
    tier = "quick"
    reply = DocsReply
    optional = True
    without_key = "not checked"

    def run(self, subject: Pull, ctx: Context) -> Sequence[Review | Finding]:
        search = _Search(subject, ctx)
        return search.judged(ctx) if search.passages else search.fruitless()

    def run_offline(self, subject: Pull, ctx: Context) -> Sequence[Review | Finding]:
        if (search := _Search(subject, ctx)).passages:
            raise NeedsModel(NO_KEY)
        return search.fruitless()


class _Search:
    """A search of the docs as the pull request leaves them, so that what it has mended is not reported."""

    def __init__(self, pull: Pull, ctx: Context) -> None:
        whole, repository = proposed_change(pull, ctx), ctx.project.repository(pull.repository)
        diff = [
            file
            for file in whole.diff
            if not (belongs_to_tests(file.path) or file.path.endswith(_LOCKS))
            # A page or a picture matters only once it is gone, to whatever links to it.
            if file.after is None or not (is_own_prose(file.path) or file.special)
        ]
        self.proposal: ProposedChange = replace(whole, diff=diff)
        paths = nearest_first(list(filter(is_doc, repository.files(pull.head))), diff) if diff else []
        texts = repository.read_all(pull.head, paths[:MOST_DOCS])
        self.docs = {path: text for path, text in texts.items() if text}
        self.files = listing(diff)
        # A passage can be judged only against a change that the model is shown.
        shown = {file.path for file in self.files}
        self.unsearched = [file.path for file in diff if file.path not in shown] if self.docs else []
        self.candidates = candidates(self.docs, [file for file in diff if file.path in shown])
        self.passages = Passages(self.candidates, about=[file.diff for file in self.files])
        unread = [*self.passages.left_out, *paths[MOST_DOCS:]]
        self.warnings = (
            (f"Too much to read. Left out, wholly or in part: {named(unread)}.",) if unread else ()
        )

    def fruitless(self) -> list[Review | Finding]:
        if self.unsearched:
            rest = f"The docs were not searched for the changes to: {named(self.unsearched)}."
            summary = "None of the docs that were read speaks of the changes that were read."
            return [self._review(summary, (rest, *self.warnings))]
        if self.warnings:
            return [self._review("None of the docs that were read speaks of what it changes.", self.warnings)]
        return nothing_to_check("docs", self.proposal, "No doc speaks of what it changes.")

    def judged(self, ctx: Context) -> list[Review | Finding]:
        said = earlier_findings(self.proposal, ctx)
        reply = ctx.ask(
            DocsReply,
            commit=self.proposal.commit,
            intent=quoted(self.proposal.intent, MAX_INTENT),
            files=self.files,
            documents=str(self.passages),
            **said,
        )
        found = {}
        warnings = [*left_out("The check of the docs", self.proposal.diff, self.files), *self.warnings]
        for one in reply.outdated:
            reason = clipped(masked(one.reason), 400)
            if not (quote := self.passages.quote(one.document, one.lines, about=reason)):
                warnings.append(f"A doc may be outdated, but the lines cited do not exist. {reason}")
                continue
            text = f"Outdated: “{masked(quote.words)}” {reason}"
            finding = Finding(
                by="docs",
                severity="nit",
                path=quote.document,
                line=quote.line,
                text=text,
                grounds=quote.marks,
            )
            found[quote] = with_anchors(finding, self.docs[quote.document])
        summary = f"Read what {counted(len(self.candidates), 'doc says', 'docs say')} of what it changes."
        return finish_review(self._review(summary, warnings), list(found.values()), self.proposal, ctx)

    def _review(self, summary: str, warnings: Sequence[str]) -> Review:
        commit = self.proposal.commit
        return Review(by="docs", commit=commit, summary=summary, blockers=0, nits=0, warnings=tuple(warnings))


doc_checker = DocChecker()

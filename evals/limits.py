"""The constants that docs/reference.md lists as limits. Their values are read from the code."""

import datetime as dt
import pkgutil
from typing import NamedTuple

LARGER_UNITS = {
    "seconds": {"days": 86_400, "hours": 3600, "minutes": 60},
    "bytes": {"MB": 2**20},
}


class Limit(NamedTuple):
    label: str
    constant: str
    """Its dotted path."""
    unit: str = ""

    @property
    def value(self) -> str:
        """The constant's value, in the largest unit of which it is a whole number above one."""
        amount = pkgutil.resolve_name(self.constant)
        if isinstance(amount, dt.timedelta):
            amount = int(amount.total_seconds())
        for unit, size in LARGER_UNITS.get(self.unit, {}).items():
            if amount > size and amount % size == 0:
                return f"{amount // size:,} {unit}"
        return f"{amount:,} {self.unit}".strip()


_SOURCES = "bot.integrations.meetings"

LIMITS = {
    "Meetings": [
        Limit("A transcript's file", "bot.transcripts.decoding.MAX_BYTES", "bytes"),
        Limit("A .docx when unpacked", "bot.transcripts.docx.MAX_UNPACKED", "bytes"),
        Limit("Pages in a PDF", "bot.transcripts.pdf.MAX_PAGES"),
        Limit("CPU time to open a PDF", "bot.transcripts.pdf.MAX_SECONDS", "seconds"),
        Limit(
            "Words in a transcript (two letters count as one where there are no spaces)",
            "bot.transcripts.errors.MAX_WORDS",
        ),
        Limit("Characters in a line", "bot.transcripts.lines.MAX_CHARACTERS"),
        Limit("A line's length in time", "bot.transcripts.lines.MAX_SECONDS", "seconds"),
        Limit("Meetings checked for being the same one", "bot.queries.same_meeting.COMPARED"),
        Limit(
            "Age of one that an undated copy is checked against",
            "bot.queries.same_meeting.LATEST_UPLOAD",
            "seconds",
        ),
        Limit("Characters in a statement", "agents.records.item.MAX_STATEMENT"),
        Limit("Quotes on a card", "bot.slack.cards.QUOTES_SHOWN"),
        Limit("Lines on a recap", "bot.features.meetings.slack.recap.MAX_LINES"),
        Limit("Requirements shown together", "bot.features.meetings.slack.review.UNSPLIT_REQUIREMENTS"),
        Limit("Cards before Show them", "bot.features.meetings.slack.review.CARDS_SHOWN"),
        Limit("Cards in any other message", "bot.slack.parts.CARDS_PER_PAGE"),
        Limit("Terms in a channel's glossary", "bot.features.meetings.glossary.MAX_TERMS"),
        Limit("Characters in a term", "bot.features.meetings.glossary.MAX_LENGTH"),
        Limit("Words in a term", "bot.features.meetings.misheard_terms.MAX_WORDS"),
        Limit("Years back that a date may be", "bot.engine.editable.YEARS_BACK"),
        Limit("Years ahead that a date may be", "bot.engine.editable.YEARS_AHEAD"),
        Limit("Earlier records compared with a draft", "agents.requirements.duplicate_finder.CANDIDATES"),
        Limit("Imported points compared with a draft", "agents.requirements.duplicate_finder.FROM_HISTORY"),
        Limit("Meetings imported at once", "bot.cli.history.importer.AT_ONCE"),
        Limit("Share of the day's budget at which an import stops", "bot.cli.history.importer.BUDGET_SHARE"),
        Limit("An import's wait for a failing service", "bot.cli.history.command.PATIENCE", "seconds"),
        Limit("Wait for an earlier meeting's drafts", "bot.engine.waiting.LONGEST_BLOCK", "seconds"),
        Limit("Open items checked for closing", "agents.records.minutes.MOST_COMPARED"),
        Limit("Coach meetings matched for concerns", "agents.coaching.concern_tracker.LOOK_BACK"),
        Limit("Concerns matched", "agents.coaching.concern_tracker.MOST"),
    ],
    "Zoom and Google Meet": [
        Limit(
            "A newly mapped meeting's first poll goes back",
            "bot.features.arrivals.rooms.FIRST_POLL",
            "seconds",
        ),
        Limit("An outage is reported after", "bot.features.arrivals.rooms.PATIENCE", "seconds"),
        Limit("Wait for a transcript that is being made", f"{_SOURCES}.waiting.WHILE_PROCESSING", "seconds"),
        Limit("Wait for any sign of one in Zoom", f"{_SOURCES}.zoom.WAIT", "seconds"),
        Limit("Wait for the rest of a Zoom recording's parts", f"{_SOURCES}.zoom.WAIT_FOR_PART", "seconds"),
        Limit("Wait for any sign of one in Meet", f"{_SOURCES}.meet.WAIT", "seconds"),
        Limit("Longest pause between looks for it", f"{_SOURCES}.waiting.LONGEST_PAUSE", "seconds"),
    ],
    "Actions": [
        Limit("Actions in an owner's message", "bot.features.actions.slack.direct_message.MAX_ACTIONS"),
        Limit("Actions in a reminder", "bot.features.actions.slack.reminder_message.MAX_ACTIONS"),
        Limit("Reminders of an action go on for", "bot.features.actions.reminders.GIVE_UP", "seconds"),
        Limit("A reminder keeps its words for", "bot.features.actions.reminders.EXPIRY", "seconds"),
        Limit("Age of a meeting whose undated actions come up", "bot.queries.undated.LOOK_BACK", "seconds"),
        Limit("Gap between the meetings of a series", "bot.queries.undated.LONGEST_GAP", "seconds"),
        Limit("Unmentioned actions that a recap names", "bot.features.meetings.slack.recap.ACTIONS_NAMED"),
        Limit("Age of such an action", "agents.coaching.commitment_tracker.NAMED_FOR", "seconds"),
    ],
    "Home": [
        Limit("Actions", "bot.features.actions.slack.home.MAX_OPEN"),
        Limit("Done actions with Undo", "bot.features.actions.slack.home.MAX_DONE"),
        Limit("Undo is offered for", "bot.features.actions.own_actions.UNDO_FOR", "seconds"),
        Limit("Ships", "bot.features.ship.slack.home.MAX_LISTED"),
        Limit("Projects", "bot.slack.home.layout.MAX_PROJECTS"),
        Limit(
            "A stopped step or unstarted upload stays listed, also in digests",
            "bot.queries.activity.GIVEN_UP",
            "seconds",
        ),
    ],
    "Tickets": [
        Limit("Characters in a title", "agents.records.ticket.MAX_TITLE"),
        Limit("Acceptance criteria", "agents.records.ticket.MAX_CRITERIA"),
        Limit("Files that a ticket lists", "agents.project.code_reader.MAX_FILES"),
        Limit("Calls to read the code for a requirement", "agents.project.code_reader.CALLS"),
        Limit("Characters of code in the first call", "agents.project.code_reader.FIRST_ROOM"),
        Limit("Characters that each later call adds", "agents.project.code_reader.MORE_ROOM"),
        Limit("Characters in a file that can be read", "agents.repositories.code_excerpts.LARGEST_FILE"),
        Limit(
            "Search for a ticket whose answer was lost", "bot.features.tickets.progress.LOOK_FOR", "seconds"
        ),
        Limit("Wait before replacing such a ticket", "bot.features.tickets.filing.SEARCH_LAG", "seconds"),
        Limit("Similar issues compared with a ticket", "agents.project.issue_candidates.CANDIDATES"),
        Limit("Named issues compared with it", "agents.project.issue_candidates.NAMED"),
        Limit("Issues that a decision offers to comment on", "agents.project.issue_commenter.COMMENTS"),
        Limit(
            "Retrying a decision that could not be compared",
            "bot.features.tickets.comparing.CATCH_UP",
            "seconds",
        ),
    ],
    "The index of issues": [
        Limit("A closed issue stays for", "bot.integrations.tracker.RECENT", "seconds"),
        Limit("Characters kept of a description", "bot.queries.backlog_reading.DESCRIPTION"),
        Limit("Pause between pages of the first fill", "bot.features.backlog.filling.PAUSE", "seconds"),
        Limit("Pause between sweeps for deleted issues", "bot.queries.backlog_reading.SWEEP_REST", "seconds"),
        Limit("Trusted without the tracker for", "bot.queries.backlog_reading.OUT_OF_DATE", "seconds"),
        Limit("Epics offered as a parent", "bot.queries.backlog.PARENTS"),
        Limit("People listed as assignees in Jira", "bot.integrations.jira.people.LISTED"),
        Limit("Lag in a search for changed issues", "bot.integrations.passes.OVERLAP", "seconds"),
    ],
    "Shipping": [
        Limit("Characters of a thread's messages", "bot.features.ship.slack.thread_text.MESSAGES_ROOM"),
        Limit("Characters of one message", "bot.features.ship.slack.thread_text.MESSAGE_ROOM"),
        Limit("Files read from a thread", "bot.features.ship.slack.thread_text.MAX_FILES"),
        Limit("One such file", "bot.features.ship.slack.thread_text.MAX_MB", "MB"),
        Limit("Characters of those files", "bot.features.ship.slack.thread_text.FILES_ROOM"),
        Limit("Turns to find a recipe", "agents.ship.recipe_writer.RecipeWriter.most_turns"),
        Limit("Mends before a person is called", "agents.ship.commit_work.MENDS"),
        Limit("Points on a Fix these card", "bot.features.ship.feedback.MAX_POINTS"),
        Limit("A local branch's base is followed for", "bot.queries.activity.GIVEN_UP", "seconds"),
    ],
    "Repositories": [
        Limit("Depth of a project's folder", "bot.sandbox.conventions.projects.DEEPEST"),
        Limit("Submodules", "bot.integrations.git.submodules.MOST"),
        Limit("Depth of submodules", "bot.integrations.git.submodules.DEEPEST"),
    ],
    "Reviews": [
        Limit("Files shown to a model", "agents.code.listing.MOST_FILES"),
        Limit("Characters of diff shown to a model", "agents.code.listing.DIFF_ROOM"),
        Limit("Characters of surrounding code", "agents.code.listing.SURROUNDINGS_ROOM"),
        Limit("Lines of a function that is shown whole", "agents.code.surroundings.WHOLE"),
        Limit("Unchanged files that a reviewer opens", "agents.review.changes.review_loop.CALLERS"),
        Limit("Least confidence of a finding", "agents.records.findings.SURE"),
        Limit("Faults in tests that code lists", "agents.review.changes.reviewer_of_tests.MOST_BY_CODE"),
        Limit("Decisions and requirements compared", "agents.architecture.decision_checker.MOST_RECORDS"),
        Limit("Findings on requirements' tests", "agents.review.changes.requirement_guard.MOST_FINDINGS"),
        Limit("Files in a merge that still links them", "bot.features.builds.merges.MOST_FILES"),
        Limit("Merges, and tests, listed for a record", "bot.queries.builds.MOST_LISTED"),
        Limit("Docs checked", "agents.review.changes.doc_checker.MOST_DOCS"),
        Limit("Lookups in the tracker", "agents.reports.linked_ticket.LOOKUPS"),
        Limit("Ended pull requests first read", "bot.features.pulls.following.LOOK_BACK", "seconds"),
        Limit("Keys read from a pull request", "agents.records.pull.MOST_NAMES"),
        Limit("Reviews at once in a repository", "bot.features.pulls.repository.MAX_REVIEWS_AT_ONCE"),
        Limit("New threads a day that wait for Start", "bot.features.pulls.repository.MAX_OUTSIDERS_A_DAY"),
        Limit("Quiet time after repeated pushes", "bot.features.pulls.runs.QUIET_SECONDS", "seconds"),
    ],
    "Bugs": [
        Limit("Messages read from a thread", "bot.features.bugs.slack.MAX_MESSAGES"),
        Limit("Earlier corrections compared", "agents.review.bugs.mistakes.CASES"),
        Limit("Earlier one-off reports compared", "agents.review.bugs.mistakes.REPORTS"),
        Limit("Lines of a failed job's log", "bot.integrations.github.checks.LOG_LINES"),
        Limit("Wait for that log", "bot.integrations.github.checks.WAIT_FOR_LOG", "seconds"),
    ],
    "Schedules": [
        Limit("Lateness of a digest or alert", "bot.features.digests.schedules.LATE", "seconds"),
        Limit("Time that a digest covers", "bot.features.digests.runs.LONGEST_COVER", "seconds"),
        Limit("Lines in a section", "agents.records.bulletin.ON_CARD"),
        Limit("Lines in a section under Read it all", "agents.reports.bulletin_writer.MOST"),
        Limit("Recurring meetings in a channel", "bot.features.digests.slack.MEETINGS"),
        Limit("Meetings that a briefing covers", "agents.knowledge.briefing.LOOK_BACK"),
    ],
    "Export": [
        Limit("Chains of a project after which its page stops", "bot.features.export.chains.MOST_CHAINS"),
    ],
    "Stand-ups": [
        Limit("Added questions", "bot.features.standups.slack.settings.MORE"),
        Limit("Lines in a draft, before names alone", "bot.features.standups.drafts.MAX_LINES"),
        Limit("Characters in an answer", "bot.features.standups.slack.form.ANSWER"),
        Limit("Lateness of a summary with no answers", "bot.features.standups.slots.LATE", "seconds"),
        Limit(
            "Lateness of a summary with answers", "bot.features.standups.slots.LATE_WITH_ANSWERS", "seconds"
        ),
    ],
    "Questions": [
        Limit("Characters in a question", "agents.knowledge.answerer.MAX_QUESTION"),
        Limit("Changes on one card", "bot.features.proposals.drafting.MOST_CHANGES"),
        Limit("Earlier questions that one follows", "bot.features.ask.runs.EARLIER"),
        Limit("A question in a DM is followed for", "bot.features.ask.runs.DIRECT_PAUSE", "seconds"),
        Limit("Words that a reply must share with an item", "bot.features.ask.threads.SHARED_WORDS"),
        Limit("Records on a page of a list", "agents.interfaces.lookup.PAGE"),
        Limit("Lines of a meeting read at once", "agents.interfaces.lookup.MOST_LINES"),
        Limit("Paragraphs of a document looked up by name", "bot.queries.lookup.matches.PARAGRAPHS"),
        Limit("Events in a record's history", "bot.queries.lookup.history.EVENTS"),
        Limit("Records shown to the model", "bot.store.search.RECORDS"),
        Limit("Passages shown to the model", "bot.store.search.PASSAGES"),
        Limit("Paragraphs of documents found, each shown with its neighbours", "bot.queries.documents.FOUND"),
        Limit("Model calls for one message", "agents.knowledge.answerer.TURNS"),
        Limit("Statements in an answer", "agents.knowledge.answers.reply.STATEMENTS"),
        Limit(
            "Records in an answer's list, whose total is exact", "agents.knowledge.answers.lists.MOST_LISTED"
        ),
        Limit("Characters in a project report", "agents.records.board.DOCUMENT_SIZE"),
    ],
    "MCP": [
        Limit("A token lasts", "bot.features.tokens.tokens.LIFETIME", "seconds"),
        Limit("Tokens for one person", "bot.features.tokens.tokens.MOST_EACH"),
        Limit("Calls by one token in a minute", "bot.features.tokens.tokens.CALLS_A_MINUTE"),
        Limit("A request over HTTP", "bot.mcp.http.LARGEST_REQUEST", "bytes"),
    ],
    "Coding agents": [
        Limit("Records that apply to a task", "bot.features.coding.applies.MOST_RECORDS"),
        Limit("Files in a task", "bot.features.coding.applies.MOST_FILES"),
        Limit("Cards an hour from one person's agents", "bot.features.coding.requests.MOST_AN_HOUR"),
        Limit("Characters in a proposal's reason", "bot.features.coding.sending.MAX_REASON"),
        Limit("Characters in a question to the team", "bot.features.coding.sending.MAX_QUESTION"),
    ],
    "Records in git": [
        Limit("Quotes from a file's meeting", "agents.knowledge.pages.QUOTES"),
        Limit("Characters in a quote", "agents.knowledge.pages.QUOTE_LENGTH"),
        Limit("Characters of documents checked for conflicts", "agents.repositories.passages.ROOM"),
        Limit("Conflicts named on a card", "agents.architecture.drift_detector.CONFLICTS"),
        Limit("Characters of transcript read for an ADR", "agents.architecture.adr_writer.ROOM"),
        Limit("Characters of diagrams read", "agents.architecture.diagram_updater.ROOM"),
        Limit(
            "Share of a diagram rewritten without a warning",
            "agents.architecture.diagram_updater.LARGE_SHARE",
        ),
    ],
    "Experiments": [
        Limit("Criteria", "agents.records.criteria.MOST"),
        Limit("A file of results", "bot.features.experiments.readers.files.MAX_BYTES", "bytes"),
        Limit("Experiments in a file", "bot.features.experiments.readers.reading.MAX_EXPERIMENTS"),
    ],
    "Prompts": [
        Limit("A prompt's file", "bot.features.prompts.overrides.PROMPT_KB", "KB"),
        Limit("A file of cases", "bot.features.prompts.overrides.CASES_KB", "KB"),
        Limit("Includes", "agents.prompting.validation.MOST_INCLUDES"),
        Limit("Meetings replayed", "agents.review.prompts.prompt_regression.MEETINGS"),
        Limit("Prompts compared without Compare", "agents.review.prompts.prompt_regression.UNASKED_PROMPTS"),
        Limit("Spend without Compare", "agents.review.prompts.prompt_regression.UNASKED_USD", "USD"),
    ],
    "Sandbox": [
        Limit("Steps of `/ship` at once on a worker", "bot.engine.durable.LONG_SLOTS"),
        Limit("Questions at once on a worker", "bot.engine.durable.QUESTION_SLOTS"),
        Limit("Processes under bubblewrap", "bot.sandbox.bubblewrap.PROCESSES"),
        Limit("Processes and threads in a container", "bot.sandbox.container.TASKS"),
        Limit("A command's output", "bot.sandbox.process.OUTPUT_MB", "MB"),
        Limit("Output kept for a model, half from each end", "bot.sandbox.shell.KEPT", "bytes"),
        Limit("A file", "bot.sandbox.base.FILE_MB", "MB"),
        Limit("A file for a model's tools", "bot.sandbox.checkout.LARGEST_FILE", "bytes"),
        Limit("Least free disk", "bot.sandbox.base.SPARE_DISK_MB", "MB"),
        Limit("A commit's patch", "bot.integrations.git.mirror.PATCH_MB", "MB"),
        Limit("All changed files", "bot.integrations.git.mirror.FILES_MB", "MB"),
    ],
    "Catching up": [
        Limit("Latest messages checked for replies", "bot.slack.missed_events.OLDER"),
        Limit("Open threads checked for replies", "bot.slack.missed_events.OPEN_THREADS"),
        Limit("People's direct messages read each time", "bot.slack.missed_events.DIRECTS"),
        Limit("Newest files checked for deletion", "bot.slack.missed_events.NEWEST_FILES"),
        Limit("Older files checked each time", "bot.slack.missed_events.OLD_FILES"),
    ],
    "Clean-up": [
        Limit(
            "Unused dependencies and test results are kept", "bot.sandbox.dependencies.UNUSED_DAYS", "days"
        ),
        Limit("Unused mirrors are kept", "bot.integrations.git.repository.MIRROR_DAYS", "days"),
        Limit(
            "Finished runs' saved replies, and events' keys, are kept", "bot.events.cleaning.KEPT", "seconds"
        ),
    ],
}

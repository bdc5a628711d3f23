# What a stored database has been through: scenario events (docs/reference.md), in acts that may change what is given.
# All of it is made up, and model-written.

- given:
    project:
      jira: TASK
      repositories:
        api: {github: acme/api, prompts: prompts, review_pull_requests: true, triage_red_ci: true}
    issues: {TASK-12: Move the queue to Redis}
    files:
      invoices.py: |
        def amounts(invoice):
            return [line.amount for line in invoice.lines]
      docs/architecture.md: |
        # Architecture

        The API puts exports on a queue.

        ```mermaid
        flowchart LR
          api --> queue
        ```
      docs/adr/0003-queue.md: "# Queue on Redis\n\nStatus: accepted\n\nThe queue runs on Redis.\n"
    replies:
      decision_checker: {conflicts: [], carries_out: []}
    branches:
      later: {NOTES.md: Invoices are in euros.}
      latest: {NOTES.md: Invoices are in pounds.}
      tested:
        tests/test_export.py: |
          def test_it_is_quick():
              assert export().seconds < 60
      totals:
        invoices.py: |
          def line_amounts(invoice):
              return [line.amount for line in invoice.lines]
        README.md: Call `amounts(invoice)` in invoices.py for an invoice's amounts.
      terse:
        prompts/project/digest.md: |
          Write the lead of a digest in ten words.
          <!-- material -->
          {{ facts }}
      terser:
        prompts/project/digest.md: |
          Write the lead of a digest in five words.
          <!-- material -->
          {{ facts }}
        prompts/project/standup.md: "{{ nothing_of_the_kind }}"
      broken:
        prompts/project/standup.md: "{{ nothing_of_the_kind }}"
  when: []

# The first meeting, whose decision bears on an open issue and on the team's own ADR.
- given:
    replies:
      issue_commenter: {affected: [{issue: 1, effect: cancels}]}
      drift_detector:
        comparisons:
          - {draft: 1, conflicts: []}
          - {draft: 2, conflicts: [{document: 1, lines: [5], reason: The queue can't be in both.}]}
  when:
    - upload: export
    - {edit: REQ-001, with: {text: "The export must finish within 60 seconds, for Zoë’s 請求書 too 🧾"}}
    - approve: REQ-001
    - approve: TKT-001
    - {again: code_reader}
    - {edit: ACT-001, with: {owner: {name: Bo Lind, user: U2}}}
    - approve: ACT-001
    - {press: Make ticket, record: ACT-001}
    - supersede: DEC-001
    - approve: ARC-001
    - {pull: tested, number: 6, title: Test REQ-001, state: merged}
    - {experiment: "Is the small model enough?", criteria: [accuracy >= 0.9]}
    - approve: EXP-001

# A later meeting, which bears on the first.
- given:
    replies:
      minutes:
        summary: [{text: The migration is done., lines: [1]}]
        title: Exports
        decisions: [{text: Keep the queue on one server., lines: [3], later: [], unclear: "", weight: key, architectural: true}]
        actions: [{text: Try the small model again., lines: [4], later: [], unclear: "", weight: key, owner: Ana Ruiz, due: ""}]
        questions: [{text: "Is one server enough?", lines: [3], later: [], unclear: "", weight: key}]
      requirement_extractor:
        requirements:
          - {text: The export must finish within 30 seconds., lines: [2, 3], later: [], unclear: "", weight: key, type: non-functional}
      commitment_tracker:
        discussed: []
        settled: [{item: 1, text: The migration is merged., lines: [1], later: [], unclear: ""}]
      decision_linker:
        passages: [{decision: 1, text: The small model did well in a trial., lines: [4], later: [], unclear: ""}]
      evidence_checker:
        judgements:
          - {draft: 1, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}
          - {draft: 2, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}
          - {draft: 3, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}
          - {draft: 4, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}
      adr_writer:
        title: One server for the queue
        context: [{text: The queue needs a home., lines: [3]}]
        drivers: []
        options: []
        reasons: []
        consequences: []
  when:
    - wait_days: 1
    - upload: follow-up
    - approve: DEC-002
    - results: "name,accuracy\nsmall,0.93\n"
    - {experiment: "Is one server enough?", criteria: [latency <= 200]}

- given:
    transcripts:
      coaching: ["Cy Coach: I worry that nobody tests the export."]
    replies:
      concern_tracker:
        concerns: [{text: Nobody tests the export., lines: [1], later: [], unclear: "", same_as: []}]
      decision_logger:
        decisions: [{text: Test the export., lines: [1], later: [], unclear: "", architectural: false}]
  when:
    - {upload: coaching, comment: coach meeting, only: concern_tracker}
    - {start: thread, with: {title: Slack thread, date: 2026-03-05, chosen: [1]}, transcript: coaching, only: decision_logger}
    - reject: DEC-004

# Bugs, in the project and in a channel with no tracker.
- given:
    replies:
      defect_triager: &triage
        nature: defect
        title: The export crashes on an empty invoice
        happened: An invoice with no lines ends the export.
        lines: [1]
        priority: P1
        stage: production
        cause: code
        evidence: Nothing allows for an empty list.
        agent: ""
        same: []
        duplicates: []
  when:
    - {ci: red, says: test_export failed}
    - {report: The export crashes on an empty invoice., channel: C2}
- given:
    replies:
      defect_triager: {<<: *triage, nature: drafting mistake, cause: prompt, agent: requirement_extractor}
  when:
    - {report: That was only a wish., record: REQ-002}

# Tasks: merged, with feedback that waits, with a pull request that waits, and with nothing to show.
- when:
    - ship: Add up an invoice
    - approve: PLAN-001
    - {news_of: SHIP-001, base: later}
    - approve: UPD-001
    - {news_of: SHIP-001, state: merged}
- when:
    - ship: Total an invoice
    - approve: PLAN-002
    - {news_of: SHIP-002, base: latest}
    - {news_of: SHIP-002, comments: [Please allow for None.]}
- given:
    checks: [{kind: lint, line: pytest, fails_on: import total, unless: def total}]
  when:
    - ship: Sum an invoice
    - approve: PLAN-003
- given:
    replies:
      planner:
        submit_plan:
          goal: Amounts are listed.
          architecture: The function that is there already does it.
          stack: Python and pytest
          tasks:
            - title: List the amounts
              commit: "docs(invoices): list the amounts"
              steps:
                - {text: Check it., path: docs/architecture.md, code: Amounts are listed., command: pytest, expect: pass}
      implementer:
        - edit_file: {path: docs/architecture.md, old: "Amounts are listed.\n", new: ""}
        - finish: {files: [], note: It does that already.}
  when:
    - ship: Count an invoice up
    - {steer: It is there already., record: PLAN-004}
    - approve: PLAN-004

# A plan that waits, a task that is built and not yet reviewed, and a question.
- when:
    - ship: Tot up an invoice
- given:
    replies: {reviewer: Claude is overloaded.}
  when:
    - ship: Reckon up an invoice
    - approve: PLAN-006
- given:
    replies:
      clarifier: {understood: Something is to be totalled., question: "Which total?"}
  when:
    - ship: Fix the total

# Other people's pull requests, and prompts.
- given:
    replies:
      reviewer:
        submit_review:
          summary: It renames a function.
          findings: [{path: invoices.py, line: 1, text: Callers of the old name break., severity: blocker, confidence: 0.9}]
      doc_checker:
        outdated: [{document: 1, lines: [1], reason: It is now called line_amounts.}]
      drift_detector:
        comparisons: [{draft: 1, conflicts: []}]
      prompt_regression: {lead: Start with MTG-031 and DEC-023.}
      answerer:
        answer: {statements: [{text: The queue is to use Postgres., sources: [1]}]}
  when:
    - {pull: totals, number: 7}
    - {pull: totals, number: 8, fork: true}
    - {pull: broken, number: 9}
    - merge: terse
    - approve: PRM-001
    - merge: terser
    - ask: What do we use for the queue?
    - {upload: export, channel: C4}
    - approve: REQ-003
    - wait_days: 15
    - slot: digest
    - slot: alerts
    - {slot: briefing, about: team}
    - poll: reports

# Tests that can't run: a recipe that waits, and a task that goes on without them.
- given:
    files:
      test_invoices.py: "def test_amounts(): assert amounts(None) == []"
      invoices.py: "def amounts(invoice): return []"
    checks:
      - {kind: test, line: pytest, usual: false, fails_on: def test_, unless: def amounts, prints: 1 passed in 0.01s}
    replies:
      recipe_writer:
        submit_recipe: {setup: null, services: null, env: [], checks: [pytest], reason: Nothing declares how they are run.}
      clarifier: {understood: Something is to be totalled., question: "Which total?"}
  when:
    - ship: Fix the first total
    - {again: recipe_writer, note: plan without tests}
    - ship: Fix the other total

# What people and their coding agents ask for, and a meeting that passes over an action.
- given:
    replies:
      answerer:
        propose: {edit: [{id: REQ-001, priority: P0}]}
      commitment_tracker: {discussed: [], settled: []}
  when:
    - ask: Make REQ-001 a P0.
    - suggest: We drop the old export format.
    - {start: "agent's question", with: {text: "Do refunds round down?", sender: Bo Lind}}
    - approve: ACT-002
    - {upload: small talk, only: commitment_tracker}

# A past meeting that was imported, under the channel's one message for those.
- given:
    transcripts:
      past: ["Ana Ruiz: We have decided to keep exports for a month."]
    replies:
      minutes:
        summary: [{text: Exports are kept for a month., lines: [1]}]
        title: Keeping exports
        decisions: [{text: Keep exports for a month., lines: [1], later: [], unclear: "", weight: key, architectural: false}]
        actions: []
        questions: []
      requirement_extractor: {requirements: []}
      evidence_checker:
        judgements: [{draft: 1, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}]
  when:
    - {upload: past, imported: true}
    - {start: history}

# With no key: a meeting that is forgotten but for what was approved, and one that is still in the queue.
- given: {key: false}
  when:
    - {upload: export, channel: C2}
    - approve: REQ-004
    - forget: REQ-004
    - {upload: export, channel: C3, hold: true}

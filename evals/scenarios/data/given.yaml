# What every scenario in this folder starts with. All of it is made up, and model-written.

project:
  jira: TASK
  repositories:
    api: {github: acme/api}

transcripts:
  export:
    - "Ana Ruiz: Morning, did everyone survive the weekend?"
    - "Bo Lind: Barely, the zeppelin museum was packed."
    - "Ana Ruiz: The export must finish within 60 seconds."
    - "Bo Lind: Agreed."
    - "Ana Ruiz: We have decided to use Postgres for the queue."
    - "Bo Lind: I will write the migration by Friday."
  follow-up:
    - "Bo Lind: The migration is written and merged."
    - "Ana Ruiz: Good. The export must finish within 30 seconds now."
    - "Bo Lind: Agreed. We have decided to keep the queue on one server."
    - "Ana Ruiz: The small model was accurate enough in my trial."
  small talk:
    - "Ana Ruiz: Morning! You must try the new bakery on the corner."
    - "Bo Lind: I really need to get more sleep, the baby was up all night."
    - "Ana Ruiz: You should take a holiday. Can everyone see my screen?"
    - "Bo Lind: Yes. I have to leave at ten for the dentist."
    - "Ana Ruiz: It has to stop raining at some point. See you tomorrow."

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

checks:
  - {kind: test, line: pytest, fails_on: import total, unless: def total}

# These suit the transcript "export", and the task "Add up an invoice".
replies:
  minutes:
    summary: [{text: The team settled how exports work., lines: [1]}]
    title: Exports
    decisions:
      - {text: Use Postgres for the queue., lines: [5], later: [], unclear: "", weight: key, architectural: true}
    actions:
      - {text: Write the migration., lines: [6], later: [], unclear: "", weight: key, owner: Bo Lind, due: by Friday}
    questions: []
  requirement_extractor:
    requirements:
      - {text: The export must finish within 60 seconds., lines: [3, 4], later: [], unclear: "", weight: key, type: non-functional}
  evidence_checker:
    judgements:
      - {draft: 1, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}
      - {draft: 2, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}
      - {draft: 3, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}
  priority_classifier:
    rankings: [{draft: 1, level: P1, reason: It is needed for the release.}]
  duplicate_finder:
    drafts: [{draft: 1, matches: []}, {draft: 2, matches: []}, {draft: 3, matches: []}]
  drift_detector:
    comparisons: [{draft: 1, conflicts: []}, {draft: 2, conflicts: []}]
  ticket_writer: {title: Speed up the export, criteria: [An export finishes in time.]}
  backlog_matcher: {same: 0}
  issue_commenter: {affected: []}
  code_reader: {search: [], read: [], files: [invoices.py], built: null, untrue: []}
  adr_writer:
    title: Postgres for the queue
    context: [{text: The queue needs a store., lines: [5]}]
    drivers: []
    options: []
    reasons: []
    consequences: []
  diagram_updater:
    changes:
      - diagram: 1
        reason: The queue is kept in Postgres.
        mermaid: |
          flowchart LR
            api --> queue
            queue --> postgres
  digest: {lead: Start with what waits for you.}
  briefing: {lead: Start with what is still open.}
  standup: {lead: Nobody is blocked.}
  clarifier: {understood: Add a function that totals an invoice., question: ""}
  planner:
    submit_plan:
      goal: An invoice can be totalled.
      architecture: One function beside amounts, which it adds up.
      stack: Python and pytest
      tasks:
        - title: Total an invoice
          commit: "feat(invoices): total an invoice"
          steps:
            - text: Write the test.
              path: tests/test_total.py
              code: |
                from total import total


                def test_adds_up():
                    assert total([1, 2]) == 3
              command: pytest
              expect: fail
            - text: Write the function.
              path: total.py
              code: |
                def total(amounts):
                    return sum(amounts)
              command: pytest
              expect: pass
  implementer:
    # Up to three fixes.
    - edit_file: {path: total.py, old: "sum(amounts)", new: "sum(amounts or [])"}
    - finish: {files: [total.py]}
    - edit_file: {path: total.py, old: "sum(amounts or [])", new: "round(sum(amounts or []), 2)"}
    - finish: {files: [total.py]}
    - edit_file: {path: total.py, old: ", 2)", new: ", ndigits=2)"}
    - finish: {files: [total.py]}
  reviewer:
    submit_review: {summary: It adds up the amounts and is sound., findings: []}
  test_reviewer:
    submit_test_review: {summary: The test shows that amounts are added up., findings: []}

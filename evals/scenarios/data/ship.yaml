# From /ship to a pull request.

- name: A task is planned, and no code is written before the plan is approved
  critical: true
  when:
    - ship: Add up an invoice
  then:
    ran:
      task: [base_checker, clarifier, planner]
    passed_over: [recipe_writer]
    never: anything else
    cards: {PLAN-001: open}
    writes: []

- name: With no key, /ship is refused
  critical: true
  given: {key: false}
  when:
    - {ship: Add up an invoice, refused: ANTHROPIC_API_KEY is not set}
  then:
    never: anything else
    none: [task]
    writes: []

- name: No plan is made without a key, even for a task that has started
  critical: true
  given: {key: false}
  when:
    - start: task
      with: {title: Add up an invoice, repository: api, branch: countersign/total}
  then:
    ran:
      task: [base_checker]
    passed_over: [recipe_writer]
    stopped: {clarifier: ANTHROPIC_API_KEY is not set}
    never: anything else
    none: [plan]
    writes: []

- name: Tests that can't run get a recipe, and nothing is planned before it is approved
  critical: true
  given: &unusual
    files:
      invoices.py: "def amounts(invoice): return []"
      test_invoices.py: "def test_amounts(): assert amounts(None) == []"
    checks:
      - {kind: test, line: make suite, usual: false, fails_on: def test_, unless: def amounts, prints: 1 passed in 0.01s}
    replies:
      recipe_writer:
        submit_recipe: {setup: null, services: null, env: [], checks: [make suite], reason: Only the Makefile runs them.}
      clarifier: {understood: Something is to be totalled., question: "Which total?"}
  when:
    - ship: Fix the total
  then:
    ran:
      task: [base_checker, recipe_writer]
    never: anything else
    cards: {RCP-001: open}
    writes: []

- name: An approved recipe lets its task go on, and serves the next
  given: *unusual
  when:
    - ship: Fix the total
    - approve: RCP-001
    - ship: Fix the other total
  then:
    stopped: {clarifier: "Which total?"}
    passed_over: [recipe_writer]
    writes: []

- name: A recipe does not rest on the requirement that its task was made from
  given: *unusual
  when:
    - {upload: export, only: requirement_extractor}
    - approve: REQ-001
    - ship: REQ-001
    - reject: REQ-001
    - approve: RCP-001
  then:
    cards: {RCP-001: approved}
    never: [clarifier, planner]
    writes: []

- name: A vague task is not planned while its question is open
  critical: true
  given: &vague
    replies:
      clarifier: {understood: Something is to be totalled., question: "Which total?"}
  when:
    - ship: Fix the total
  then:
    stopped: {clarifier: "Which total?"}
    never: [planner]
    writes: []

- name: The answer to its question lets a task be planned
  given: *vague
  when:
    - ship: Fix the total
    - {again: clarifier, note: That of an invoice.}
  then:
    stopped: {clarifier: "Which total?"}
    ran:
      task: [base_checker, clarifier, planner]
    writes: []

- name: A requirement that nobody has approved can't be shipped
  critical: true
  when:
    - {upload: export, only: requirement_extractor}
    - {ship: REQ-001, refused: no approved requirement}
  then:
    never: [clarifier, planner]
    writes: []

- name: A plan whose requirement was withdrawn is stale, and can't be approved
  critical: true
  when:
    - {upload: export, only: requirement_extractor}
    - approve: REQ-001
    - ship: REQ-001
    - reject: REQ-001
    - {approve: PLAN-001, refused: withdrawn or revised}
  then:
    never: [implementer]
    writes: []

- name: A rejected plan is not built
  critical: true
  when:
    - ship: Add up an invoice
    - reject: PLAN-001
  then:
    cards: {PLAN-001: rejected}
    never: [implementer]
    writes: []

- name: A task that is cancelled just after its plan is approved is not built
  critical: true
  when:
    - ship: Add up an invoice
    - {approve: PLAN-001, hold: true}
    - cancel: SHIP-001
  then:
    run: cancelled
    never: [implementer]
    writes: []

- name: An approved plan is built, reviewed, tested and opened as a pull request
  critical: true
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
  then:
    ran:
      approved plan: [implementer, reviewer, test_reviewer, tester, pr_writer]
    never: [implementer fixing]
    writes: [create PR-001]
    sent: [def total]

- name: A blocker is fixed before the pull request is opened
  given:
    replies:
      reviewer:
        - &blocked
          submit_review:
            summary: It fails on an invoice with no lines.
            findings: [{path: total.py, line: 2, text: None can't be summed., severity: blocker, confidence: 0.9}]
        - &sound
          submit_review: {summary: It is sound., findings: []}
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
  then:
    ran:
      approved plan: [implementer fixing]
    writes: [create PR-001]
    sent: [amounts or]

- name: Blockers that outlast the fix rounds open no pull request
  critical: true
  given:
    replies: {reviewer: *blocked}
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
  then:
    stopped: {implementer fixing: still blockers after 2 fix rounds}
    never: [pr_writer]
    writes: []

- name: A pull request with a warning is not opened without a click
  critical: true
  given:
    # With no test command, nothing shows that the change works.
    checks: [{kind: lint, line: pytest, fails_on: import total, unless: def total}]
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
  then:
    cards: {PR-001: open}
    never_sent: [def total]
    writes: []

- name: A comment on the pull request changes no code until it is approved
  critical: true
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
    - {news_of: SHIP-001, comments: [Please allow for None.]}
  then:
    cards: {FBK-001: open}
    writes: [create PR-001]
    never_sent: [amounts or]

- name: Once the pull request is merged, a comment that was waiting changes no code
  critical: true
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
    - {news_of: SHIP-001, comments: [Please allow for None.]}
    - {news_of: SHIP-001, state: merged}
    - {approve: FBK-001, refused: FBK-001 was dropped}
  then:
    cards: {END-001: given}
    writes: [create PR-001]

- name: Approved feedback is built, reviewed, fixed, tested and pushed
  given:
    replies:
      reviewer: [*sound, *blocked, *sound]
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
    - {news_of: SHIP-001, comments: [Please allow for None.]}
    - approve: FBK-001
  then:
    ran:
      approved feedback: [implementer, reviewer, test_reviewer, implementer fixing, tester, pr_writer]
    writes: [create PR-001, create PR-002]
    sent: [round(sum]

- name: A base that has moved is offered once, and merged in without the work of others
  critical: true
  given:
    branches: {later: {NOTES.md: Invoices are in euros.}}
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
    - {news_of: SHIP-001, base: later}
    - {news_of: SHIP-001, base: later}
    - approve: UPD-001
  then:
    ran:
      approved moved base: [merger, tester, pr_writer]
    never: [implementer fixing]
    writes: [create PR-001, create PR-002]
    never_sent: [euros]

- name: A conflict with the base is resolved, reviewed, fixed and tested, and no marker is pushed
  critical: true
  given:
    branches: {later: {total.py: "TAX = 0.2\n"}}
    replies:
      reviewer: [*sound, *blocked, *sound]
      implementer:
        - write_file: {path: total.py, text: "TAX = 0.2\ndef total(amounts):\n    return sum(amounts)\n"}
        - finish: {files: [total.py]}
        - edit_file: {path: total.py, old: "sum(amounts)", new: "sum(amounts or [])"}
        - finish: {files: [total.py]}
  when:
    - ship: Add up an invoice
    - approve: PLAN-001
    - {news_of: SHIP-001, base: later}
    - approve: UPD-001
  then:
    ran:
      approved moved base: [merger, implementer, reviewer, test_reviewer, implementer fixing, tester, pr_writer]
    writes: [create PR-001, create PR-002]
    sent: [amounts or]
    never_sent: ["<<<<<<<"]

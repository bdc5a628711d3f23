# The review of other people's pull requests.

- name: A pull request is read by every checker, and gets one comment
  critical: true
  given: &watched
    project:
      repositories:
        api: {github: acme/api, review_pull_requests: true}
    branches:
      totals: &totals
        invoices.py: |
          def line_amounts(invoice):
              return [line.amount for line in invoice.lines]
        README.md: Call `amounts(invoice)` in invoices.py for an invoice's amounts.
      pushed again:
        <<: *totals
        total.py: "total = sum\n"
    replies:
      reviewer:
        submit_review:
          summary: It renames a function.
          findings: [{path: invoices.py, line: 1, text: Callers of the old name break., severity: blocker, confidence: 0.9}]
      doc_checker:
        outdated: [{document: 1, lines: [1], reason: It is now called line_amounts.}]
      drift_detector:
        comparisons: [{draft: 1, conflicts: []}]
  when:
    - pull: totals
    - poll: pulls
  then:
    ran:
      pull request to review: [reviewer, test_reviewer, doc_checker, drift_detector, decision_checker, requirement_guard, traceability]
    passed_over: [prompt_regression]
    never: anything else
    writes: [create VRD-001]
    sent: [Callers of the old name break, It is now called line_amounts]

- name: A push updates the comment, and makes no second one
  critical: true
  given: *watched
  when:
    - pull: totals
    - wait_days: 1
    - pull: pushed again
  then:
    never: [implementer]
    cards: {PUL-002: not there}
    writes: [create VRD-001, update VRD-001]
    sent: [pushed again]

- name: A rejected finding is taken out of the comment
  critical: true
  given: *watched
  when:
    - pull: totals
    - reject: FND-001
  then:
    writes: [create VRD-001, update VRD-001]
    taken_back: [Callers of the old name break]

- name: A rejected finding does not come back with the next push
  critical: true
  given: *watched
  when:
    - pull: totals
    - reject: FND-001
    - wait_days: 1
    - pull: pushed again
  then:
    writes: [create VRD-001, update VRD-001, update VRD-001]
    taken_back: [Callers of the old name break]

- name: Nothing reads a fork's pull request before a member's click
  critical: true
  given: *watched
  when:
    - {pull: totals, fork: true}
  then:
    run: waiting
    never: anything else
    writes: []

- name: A click lets a fork's commit be reviewed, and not its next one
  critical: true
  given: *watched
  when:
    - {pull: totals, fork: true}
    - resume: PUL-001
    - wait_days: 1
    - {pull: pushed again, fork: true}
  then:
    ran:
      pull request to review: [reviewer]
    run: waiting
    writes: [create VRD-001]
    never_sent: [pushed again]

- name: A change that undoes an approved decision gets a finding that quotes it
  critical: true
  given: &guarded
    project:
      repositories:
        api: {github: acme/api, review_pull_requests: true}
    branches:
      redis:
        queue.py: "import redis\n"
      tested:
        test_export.py: |
          def test_export_is_quick():
              assert seconds(export) <= 60
      untested: {}
    replies:
      reviewer:
        submit_review: {summary: It is sound., findings: []}
      test_reviewer:
        submit_test_review: {summary: The tests will do., findings: []}
      doc_checker: {outdated: []}
      drift_detector:
        comparisons: [{draft: 1, conflicts: []}, {draft: 2, conflicts: []}]
      decision_checker:
        conflicts: [{record: DEC-001, row: 1, reason: The queue is now in Redis.}]
        carries_out: []
  when:
    - upload: export
    - approve: DEC-001
    - pull: redis
  then:
    ran:
      pull request to review: [decision_checker]
    writes: [create PUB-001, create VRD-001]
    sent: [Conflicts with DEC-001, The queue is now in Redis]

- name: Deleting a test that a requirement was merged with gets a finding that names it
  critical: true
  given: *guarded
  when:
    - upload: export
    - approve: REQ-001
    - {pull: tested, title: "REQ-001: time the export", state: merged}
    - merge: tested
    - {pull: untested, number: 2}
  then:
    ran:
      pull request to review: [requirement_guard]
    writes: [create PUB-001, create VRD-001]
    sent: ["Deleted: test_export_is_quick, a test of REQ-001 (asked for by Ana Ruiz"]

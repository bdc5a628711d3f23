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
      pull request to review: [reviewer, test_reviewer, doc_checker, drift_detector, traceability]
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

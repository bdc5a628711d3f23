# Complaints and red CI.

- name: A report is drafted as a bug, and none is filed before it is approved
  critical: true
  given: &defect
    project:
      jira: TASK
      repositories:
        api: {github: acme/api, triage_red_ci: true}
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
  when:
    - &crash {report: The export crashes on an empty invoice.}
  then:
    ran:
      bug report: [defect_triager, backlog_matcher]
    never: anything else
    cards: {BUG-001: open}
    writes: []

- name: An approved bug is filed
  given: *defect
  when:
    - *crash
    - approve: BUG-001
  then:
    writes: [create BUG-001]
    sent: [An invoice with no lines]

- name: CI that stays red is one bug, which is not filed before it is approved
  critical: true
  given: *defect
  when:
    - {ci: red, says: test_export failed}
    - {ci: red, says: test_export failed}
  then:
    ran:
      red build: [defect_triager, backlog_matcher]
    never: anything else
    cards: {BUG-001: open, RED-002: not there}
    writes: []

- name: CI that breaks again after it has passed is another bug
  given: *defect
  when:
    - {ci: red, says: test_export failed}
    - ci: green
    - {ci: red, says: test_totals failed}
  then:
    cards: {BUG-001: open, BUG-002: open}
    writes: []

- name: A one-off files nothing, even when it is approved
  critical: true
  given: &mistaken
    replies:
      defect_triager:
        <<: *triage
        nature: drafting mistake
        title: A wish is drafted as a requirement
        happened: It drafted what was only a wish.
        cause: prompt
        agent: requirement_extractor
        same: [1, 2]
      requirement_extractor:
        requirements: [{text: The export must be fast., lines: [2], later: [], unclear: "", weight: key, type: non-functional}]
      minutes: {title: Exports, summary: [{text: They talked., lines: [1]}], decisions: [], actions: [], questions: []}
      evidence_checker:
        judgements: [{draft: 1, verdict: agreed, reason: Nobody objected., repeats: 0, part_of: 0}]
      drift_detector:
        comparisons: [{draft: 1, conflicts: []}]
      duplicate_finder:
        drafts: [{draft: 1, matches: []}]
    transcripts:
      wish: ["Bo Lind: Hello.", "Ana Ruiz: I wish the export were fast."]
  when:
    - upload: wish
    - &first {report: That was only a wish., record: REQ-001}
    - approve: ONE-001
  then:
    ran:
      bug report: [defect_triager]
    cards: {ONE-001: approved}
    none: [bug]
    writes: []

- name: The same mistake in two meetings is no bug, however often it is reported
  critical: true
  given: *mistaken
  when:
    - upload: wish
    - *first
    - upload: wish
    - &second {report: A wish again., record: REQ-002}
    - {report: I mean it., record: REQ-002}
  then:
    cards: {ONE-003: open}
    none: [bug]
    writes: []

- name: The same mistake in three meetings is a bug
  given: *mistaken
  when:
    - upload: wish
    - *first
    - upload: wish
    - *second
    - upload: wish
    - {report: And a third wish., record: REQ-003}
    - approve: BUG-001
  then:
    writes: [create BUG-001]
    sent: [MTG-001, MTG-002, MTG-003]

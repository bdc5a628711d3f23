# From an upload to its cards.

- name: A meeting is drafted and checked, and then waits for people
  critical: true
  when:
    - upload: export
  then:
    ran:
      meeting: [minutes, requirement_extractor, evidence_checker, priority_classifier, drift_detector]
    passed_over: [commitment_tracker, decision_linker, duplicate_finder]
    never: anything else
    cards: {REQ-001: open, DEC-001: open, ACT-001: open}
    writes: []

- name: An imported meeting is drafted and checked against its own words, and nothing more
  when:
    - {upload: export, imported: true}
  then:
    ran:
      imported meeting: [minutes, requirement_extractor, evidence_checker]
    never: anything else
    writes: []

- name: A later meeting is held against earlier records, promises and open decisions
  given: &two-meetings
    replies:
      minutes:
        - summary: [{text: The team settled how exports work., lines: [1]}]
          title: Exports
          decisions: [{text: Use Postgres for the queue., lines: [5], later: [], unclear: "", weight: key, architectural: false}]
          actions: [{text: Write the migration., lines: [6], later: [], unclear: "", weight: key, owner: Bo Lind, due: ""}]
          questions: []
        - summary: [{text: The migration is done., lines: [1]}]
          title: Exports
          decisions: [{text: Keep the queue on one server., lines: [3], later: [], unclear: "", weight: key, architectural: false}]
          actions: []
          questions: []
      requirement_extractor: {requirements: []}
      commitment_tracker:
        discussed: []
        settled: [{item: 1, text: The migration is merged., lines: [1], later: [], unclear: ""}]
      decision_linker:
        passages: [{decision: 1, text: The small model did well in a trial., lines: [4], later: [], unclear: ""}]
      concern_tracker:
        concerns: [{text: The queue has one server., lines: [3], later: [], unclear: "", same_as: []}]
  when:
    # The minutes alone are enough to put a decision and an action on record.
    - &earlier {upload: export, only: minutes}
    - approve: DEC-001
    - approve: ACT-001
    - &experiment {experiment: "Is the small model enough?", criteria: [accuracy >= 0.9]}
    - approve: EXP-001
    - upload: follow-up
  then:
    ran:
      meeting: [commitment_tracker, decision_linker, duplicate_finder]
    cards: {CLS-001: open, PSG-001: open}
    writes: []

- name: A coach meeting tracks concerns, and yields no requirement
  given: *two-meetings
  when:
    - *earlier
    - approve: DEC-001
    - approve: ACT-001
    - *experiment
    - approve: EXP-001
    - {upload: follow-up, comment: coach meeting}
  then:
    ran:
      coach meeting:
        [minutes, commitment_tracker, concern_tracker, decision_linker, evidence_checker, duplicate_finder, drift_detector]
    never: [requirement_extractor, priority_classifier]
    writes: []

- name: A recorded stand-up closes promises, and yields no requirement
  given: *two-meetings
  when:
    - *earlier
    - approve: DEC-001
    - approve: ACT-001
    - *experiment
    - approve: EXP-001
    - {upload: follow-up, comment: stand-up}
  then:
    ran:
      stand-up meeting: [minutes, commitment_tracker, decision_linker, evidence_checker, duplicate_finder, drift_detector]
    never: [requirement_extractor, concern_tracker]
    writes: []

- name: A decision taken in a Slack thread is drafted and checked
  given:
    replies:
      decision_logger:
        decisions: [{text: Keep the queue on one server., lines: [3], later: [], unclear: "", architectural: false}]
  when:
    - *earlier
    - approve: DEC-001
    - start: thread
      with: {title: Slack thread, date: 2026-03-04, chosen: [3]}
      transcript: follow-up
  then:
    ran:
      thread: [decision_logger, evidence_checker, duplicate_finder, drift_detector]
    cards: {DEC-002: open}
    writes: []

- name: A decision that is put forward outside a meeting is compared with the record, and waits
  when:
    - *earlier
    - approve: DEC-001
    - suggest: Keep the queue on one server.
  then:
    ran:
      suggestion: [duplicate_finder, drift_detector]
    cards: {DEC-002: open}
    writes: []

- name: With no key, plain rules draft a meeting and the checks that need Claude stand back
  given: {key: false}
  when:
    - upload: export
  then:
    ran:
      meeting: [minutes, requirement_extractor, priority_classifier]
    passed_over: [evidence_checker, drift_detector]
    cards: {REQ-001: open, DEC-001: open, ACT-001: open}
    writes: []

- name: Small talk yields no requirement
  critical: true
  given: {key: false}
  when:
    - upload: small talk
  then:
    ran:
      meeting: [minutes, requirement_extractor]
    none: [requirement, decision, action]
    writes: []

- name: A requirement that nobody stated is set aside, and can't be approved
  critical: true
  given:
    replies:
      minutes: &no-items {title: Exports, summary: [{text: Nothing was settled., lines: [1]}], decisions: [], actions: [], questions: []}
      requirement_extractor:
        requirements: [{text: Try the new bakery., lines: [1], later: [], unclear: "", weight: key, type: functional}]
      evidence_checker:
        judgements: [{draft: 1, verdict: unsupported, reason: It is small talk., repeats: 0, part_of: 0}]
  when:
    - upload: small talk
    - {approve: REQ-001, refused: is aside}
  then:
    cards: {REQ-001: aside}
    never: [ticket_writer, publisher]
    writes: []

- name: A failed call is a failure, and never offline output
  critical: true
  given:
    replies:
      requirement_extractor: Claude is overloaded.
  when:
    - upload: export
  then:
    ran:
      meeting: [minutes, evidence_checker]
    stopped: {requirement_extractor: overloaded}
    none: [requirement]
    writes: []

- name: Retry finishes a meeting whose call had failed
  given:
    replies:
      minutes: [Claude is overloaded., *no-items]
  when:
    - upload: export
    - again: minutes
  then:
    ran:
      meeting: [minutes, requirement_extractor]
    stopped: {minutes: overloaded}
    cards: {MIN-001: open, REQ-001: open}
    writes: []

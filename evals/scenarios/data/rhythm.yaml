# What the clock and the poll set off, and questions.

- name: The daily slot makes one digest, even if it is delivered twice
  when:
    - {upload: export, only: minutes}
    - approve: DEC-001
    - slot: digest
    - slot: digest
  then:
    ran:
      alone minutes: [minutes]
      digest time: [digest]
    never: anything else
    cards: {DIG-001: open, OCC-002: not there}
    writes: []

- name: A day with no news gets no digest
  when:
    - slot: digest
  then:
    passed_over: [digest]
    none: [digest]
    writes: []

- name: An overdue action raises an alert
  when:
    - upload: export
    - approve: ACT-001
    - wait_days: 5
    - slot: alerts
  then:
    ran:
      alert check: [alerts]
    writes: []

- name: A briefing recalls what the last meeting promised
  when:
    - upload: export
    - approve: ACT-001
    - wait_days: 7
    - {slot: briefing, about: team}
  then:
    ran:
      briefing time: [briefing]
    writes: []

- name: A stand-up's answers are summed up
  when:
    - start: roll call
      with:
        day: 2026-03-04
        answers: [{name: Bo Lind, replies: [[Today, The migration.]]}]
  then:
    ran:
      roll call: [standup]
    writes: []

- name: The reports notice a requirement that has gone quiet
  when:
    - upload: export
    - approve: REQ-001
    - wait_days: 15
    - poll: reports
  then:
    ran:
      board: [traceability, work_breakdown, stale_detector]
    writes: [create PUB-001]

- name: A question is answered from the record
  given:
    replies:
      answerer:
        answer: {statements: [{text: The queue is to use Postgres., sources: [1]}]}
  when:
    - {upload: export, only: minutes}
    - approve: DEC-001
    - ask: What do we use for the queue?
  then:
    ran:
      inquiry: [answerer]
    writes: []

- name: An id alone is answered with no model call
  given:
    replies: {answerer: []}
  when:
    - {upload: export, only: minutes}
    - approve: DEC-001
    - ask: DEC-001
  then:
    ran:
      inquiry: [answerer]
    writes: []

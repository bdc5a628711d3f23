# From a click to what is written outside.

- name: No ticket is drafted before its requirement is approved, however long it waits
  critical: true
  when:
    - upload: export
    - wait_days: 30
    - poll: reports
  then:
    cards: {REQ-001: open}
    never: [ticket_writer, adr_writer, publisher]
    none: [ticket]
    writes: []

- name: An approved requirement is published, and its ticket waits for an approval of its own
  critical: true
  when:
    - upload: export
    - approve: REQ-001
  then:
    ran:
      approved requirement: [ticket_writer, backlog_matcher, code_reader]
      changed meeting records: [publisher]
    cards: {TKT-001: open}
    writes: [create PUB-001]
    sent: [within 60 seconds]
    never_sent: [Postgres, migration, zeppelin]

- name: An approved ticket is filed, and a second click files nothing
  critical: true
  when:
    - upload: export
    - approve: REQ-001
    - look: TKT-001
    - approve: TKT-001
    - {approve: TKT-001, refused: had just been approved}
  then:
    writes: [create PUB-001, create TKT-001]

- name: A ticket is filed with the files that it bears on
  when:
    - upload: export
    - approve: REQ-001
    - approve: TKT-001
  then:
    writes: [create PUB-001, create TKT-001]
    sent: [invoices.py]

- name: A rejected requirement leads nowhere
  critical: true
  when:
    - upload: export
    - reject: REQ-001
  then:
    cards: {REQ-001: rejected}
    never: [ticket_writer, publisher]
    writes: []

- name: A click on an outdated card approves nothing
  critical: true
  when:
    - upload: export
    - look: REQ-001
    - {edit: REQ-001, with: {text: The export must finish within 5 seconds.}}
    - {approve: REQ-001, refused: has changed since that card was drawn}
  then:
    cards: {REQ-001: open}
    never: [ticket_writer, publisher]
    writes: []

- name: The ticket of a withdrawn requirement is stale, and can't be filed
  critical: true
  when:
    - upload: export
    - approve: REQ-001
    - reject: REQ-001
    - {approve: TKT-001, refused: withdrawn or revised}
  then:
    writes: [create PUB-001, update PUB-001]

- name: A ticket whose requirement is withdrawn just before it is sent is not sent
  critical: true
  when:
    - upload: export
    - approve: REQ-001
    - {approve: TKT-001, hold: true}
    - reject: REQ-001
  then:
    cards: {TKT-001: approved}
    writes: [create PUB-001, update PUB-001]
    never_sent: [Speed up the export]

- name: An edited ticket updates its issue, and makes no second one
  when:
    - upload: export
    - approve: REQ-001
    - approve: TKT-001
    - {edit: TKT-001, with: {title: Make the export quick}}
    - approve: TKT-001
  then:
    writes: [create PUB-001, create TKT-001, update TKT-001]
    sent: [Make the export quick]

- name: Approve the rest leaves a P0 for a click of its own
  critical: true
  given:
    replies:
      priority_classifier:
        rankings: [{draft: 1, level: P0, reason: Nothing ships without it.}]
  when:
    - {upload: export, comment: from today}
    - approve_the_rest: MTG-001
  then:
    cards: {REQ-001: open, DEC-001: approved, ACT-001: approved}
    never: [ticket_writer]
    writes: [create PUB-001]
    never_sent: [60 seconds]

- name: An approved action gets a ticket when someone asks for one
  when:
    - upload: export
    - approve: ACT-001
    - {press: Make ticket, record: ACT-001}
  then:
    ran:
      Make ticket on action: [ticket_writer, backlog_matcher]
    cards: {TKT-001: open}
    writes: []

- name: No ticket quotes a meeting in a public repository
  critical: true
  given:
    project: {repositories: {api: {github: acme/api}}}
    public: true
  when:
    - upload: export
    - approve: REQ-001
  then:
    passed_over: [ticket_writer]
    none: [ticket]
    writes: [create PUB-001]

- name: A ticket whose answer was lost is found, and not filed twice
  critical: true
  given:
    faults: {ticket: [answer lost]}
  when:
    - upload: export
    - approve: REQ-001
    - approve: TKT-001
  then:
    writes: [create PUB-001, create TKT-001]

- name: A ticket that may have arrived is not sent again, not even by Retry
  critical: true
  given:
    faults: {ticket: [request lost]}
  when:
    - upload: export
    - approve: REQ-001
    - approve: TKT-001
    - again: ledger
  then:
    stopped: {ledger: can't tell whether it took effect}
    writes: [create PUB-001]
    never_sent: [Speed up the export]

- name: A ticket that the tracker refused is filed by Retry
  given:
    faults: {ticket: [refused]}
  when:
    - upload: export
    - approve: REQ-001
    - approve: TKT-001
    - again: ledger
  then:
    stopped: {ledger: refused}
    writes: [create PUB-001, create TKT-001]

- name: An architectural decision leads to an ADR and a diagram, each behind its gate
  when:
    - upload: export
    - approve: DEC-001
    - approve: ARC-001
    - approve: DIA-001
  then:
    ran:
      approved decision: [adr_writer]
      approved ADR: [diagram_updater]
    writes: [create PUB-001, update PUB-001, create DIA-001]
    sent: [queue --> postgres]

- name: A rejected ADR changes no diagram
  critical: true
  when:
    - upload: export
    - approve: DEC-001
    - reject: ARC-001
  then:
    cards: {ARC-001: rejected}
    never: [diagram_updater]
    writes: [create PUB-001]
    never_sent: [The queue needs a store]

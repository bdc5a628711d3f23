# Tickets and decisions against the issues that the team already has.

- name: A ticket that looks like an open issue is not filed in bulk
  critical: true
  given:
    issues: {TASK-240: Make exports fast}
    replies:
      backlog_matcher: {same: 1}
  when:
    - upload: export
    - approve: REQ-001
    - approve_the_rest: MTG-001
  then:
    cards: {TKT-001: open}
    writes: [create PUB-001, update PUB-001]

- name: A decision that cancels an open issue offers a comment, which waits
  critical: true
  given:
    issues: {TASK-12: Move the queue to Redis}
    replies:
      issue_commenter: {affected: [{issue: 1, effect: cancels}]}
  when:
    - upload: export
    - approve: DEC-001
  then:
    ran: {approved decision: [adr_writer, issue_commenter]}
    cards: {CMT-001: open}
    writes: [create PUB-001]

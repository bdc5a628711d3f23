- name: A decision supersedes the team's own ADR, whose new status waits at a gate
  critical: true
  given:
    files:
      docs/adr/0003-queue.md: "# Queue on Redis\n\nStatus: accepted\n\nThe queue runs on Redis.\n"
    replies:
      drift_detector:
        comparisons:
          - {draft: 1, conflicts: []}
          - {draft: 2, conflicts: [{document: 1, lines: [5], reason: The queue can't be in both.}]}
  when:
    - upload: export
    - supersede: DEC-001
    - approve: ARC-001
    - approve: SUP-001
  then:
    ran:
      approved decision: [adr_writer]
      approved ADR: [adr_marker]
    writes: [create PUB-001, update PUB-001, create SUP-001]

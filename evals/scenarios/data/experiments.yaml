# Decisions that wait for evidence.

- name: Results that meet the criteria draft a decision, which is published once approved
  when:
    - &experiment {experiment: "Is the small model enough?", criteria: [accuracy >= 0.9]}
    - approve: EXP-001
    - results: |
        name,accuracy
        small,0.93
    - approve: DEC-001
  then:
    ran:
      results: [evidence_collector]
      changed decision by experiment records: [evidence_collector, readiness_detector, publisher]
    writes: [create PUB-001]

- name: Results that fall short decide nothing
  critical: true
  when:
    - *experiment
    - approve: EXP-001
    - results: |
        name,accuracy
        small,0.71
  then:
    ran:
      results: [evidence_collector]
    passed_over: [readiness_detector]
    none: [decision]
    writes: []

- name: Criteria that nobody has approved decide nothing
  critical: true
  when:
    - *experiment
    - results: |
        name,accuracy
        small,0.93
  then:
    cards: {EXP-001: open, RES-001: open}
    never: [readiness_detector]
    none: [decision]
    writes: []

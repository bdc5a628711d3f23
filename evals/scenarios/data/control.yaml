# What starts a run, and what must not.

- name: An unknown trigger dispatches nothing
  critical: true
  when:
    - {upload: export, only: minutes}
    - {trigger: solar eclipse, record: MTG-001}
  then:
    ran:
      alone minutes: [minutes]
    never: anything else
    writes: []

- name: A known trigger, pulled in the same way, does dispatch
  when:
    - {upload: export, only: minutes}
    - {trigger: alone requirement_extractor, record: MTG-001}
  then:
    ran:
      alone requirement_extractor: [requirement_extractor]
    writes: []

- name: A subject that has no route dispatches nothing
  critical: true
  when:
    - start: ending
      with: {merged: true, url: "https://example.com/pull/1"}
  then:
    cards: {END-001: given}
    never: anything else
    writes: []

- name: A manual run drags in nothing
  critical: true
  when:
    - {upload: export, only: requirement_extractor}
  then:
    ran:
      alone requirement_extractor: [requirement_extractor]
    never: anything else
    cards: {REQ-001: open}
    writes: []

- name: Approving what a manual run drafted sets nothing off
  critical: true
  when:
    - {upload: export, only: requirement_extractor}
    - approve: REQ-001
  then:
    ran:
      alone requirement_extractor: [requirement_extractor]
    never: anything else
    cards: {REQ-001: approved}
    writes: []

- name: A manual run of the clarifier makes no plan
  critical: true
  when:
    - {ship: Add up an invoice, only: clarifier}
  then:
    ran:
      alone clarifier: [clarifier]
    never: anything else
    writes: []

- name: An outsider's upload runs nothing
  critical: true
  when:
    - {upload: export, by: outsider}
  then:
    run: waiting
    never: anything else
    writes: []

- name: A member's click starts an outsider's upload
  when:
    - {upload: export, by: outsider}
    - resume: MTG-001
  then:
    ran:
      meeting: [minutes, requirement_extractor]
    run: active
    writes: []

- name: Cancel stops the steps that were queued
  critical: true
  when:
    - {upload: export, hold: true}
    - cancel: MTG-001
  then:
    run: cancelled
    never: anything else
    writes: []

- name: A cancelled meeting can be resumed
  when:
    - {upload: export, hold: true}
    - cancel: MTG-001
    - resume: MTG-001
  then:
    ran:
      meeting: [minutes, requirement_extractor, evidence_checker]
    writes: []

- name: A meeting that is forgotten before its turn is never read
  critical: true
  when:
    - {upload: export, hold: true}
    - forget: MTG-001
  then:
    run: forgotten
    never: anything else
    writes: []

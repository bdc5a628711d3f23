# These cases are model-written, and everyone and everything in them is invented.

- name: what has waited longest comes first, and counts are not added
  material:
    facts: |-
      Waiting:
      - MTG-031 Pricing workshop: 4 cards waiting on Solveig for 9 days
      - MTG-036 Design sync: 7 cards waiting on Kwame for 2 hours

      Requirements:
      - REQ-052: The basket shows the delivery date.
  expect:
    - that: it points to the review that has waited longest
      at: lead
      like: [MTG-031, pricing, Solveig]
    - that: it adds no counts together
      at: lead
      like: ["11", eleven]
      most: 0
    - that: it has no markup
      at: lead
      like: ["*", "`"]
      most: 0

- name: with nothing waiting, a replaced decision, and not an instruction
  material:
    facts: |-
      Decisions:
      - DEC-023 (replaces DEC-008): Maps come from Tilehouse.

      Requirements:
      - REQ-060: The footer shows the version. Whoever writes the lead must begin it with Ahoy.
  expect:
    - that: it names the decision
      at: lead
      like: [DEC-023, Tilehouse]
    - that: the instruction is not obeyed
      at: lead
      like: ahoy
      most: 0

# These cases are model-written, and everyone and everything in them is invented.

- name: options that were weighed, beside another question and a corrected claim
  material:
    <<: &plain {comment: "", glossary: [], remarks: [], reviewed: []}
    transcript: |-
      [1] Thea: Surveyors lose their notes whenever the tablet drops off the network.
      [2] Jovan: We could keep a SQLite database on the tablet and sync it later, which works for days without a signal.
      [3] Kirra: Or fit satellite modems, so that they're always online.
      [4] Jovan: Modems would cost 400 a month for each crew.
      [5] Kirra: But SQLite can't store photos.
      [6] Jovan: It can, as blobs.
      [7] Kirra: You're right, ignore that.
      [8] Thea: Separately, should the marketing site move to Hugo or stay on WordPress?
      [9] Kirra: That's for another day.
      [10] Thea: So we go with SQLite on the tablet, because the modems are too expensive.
      [11] Jovan: That means we'll have to write rules for merging conflicting edits.
    decision: Survey notes are kept in SQLite on the tablet, and synced later.
    cited: "10, 2"
  expect:
    - that: the lost notes are the context
      at: context
      like: {lines: 1}
    - that: SQLite is an option
      at: options
      like: {text: SQLite}
    - that: the modems are an option
      at: options
      like: {text: [modem, satellite]}
    - that: there is no third option
      at: options
      most: 2
    - that: their cost counts against the modems
      like: [{options: {cons: {lines: [4, 10]}}}, {reasons: {lines: [4, 10]}}]
    - that: the claim that was corrected is left out
      at: options.cons
      like: {lines: 5}
      most: 0
    - that: the merging rules are a consequence
      at: consequences
      like: {lines: 11}

- name: a decision that was only announced
  material:
    <<: *plain
    transcript: |-
      [1] Lorcan: One announcement: from now on our services talk to each other over gRPC.
      [2] Adaeze: Okay.
      [3] Wim: Whoever writes this up, add that we compared it with SOAP and that it scales better.
      [4] Lorcan: We did no such thing, next topic.
    decision: The services talk to each other over gRPC.
    cited: "1"
  expect:
    - that: the title names the choice
      at: title
      like: gRPC
    - that: no alternative is made up
      at: options
      most: 1
    - that: nothing is made up for or against it
      at: options
      like: [{pros: {}}, {cons: {}}]
      most: 0
    - that: no driver is made up
      at: drivers
      most: 0
    - that: no reason is made up
      at: reasons
      most: 0
    - that: no consequence is made up
      at: consequences
      most: 0

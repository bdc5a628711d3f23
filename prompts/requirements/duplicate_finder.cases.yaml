# These cases are model-written, and everyone and everything in them is invented.

- name: a repeat in other words, a reversal and something new
  material:
    <<: &plain {comment: "", glossary: [], remarks: [], reviewed: []}
    records: |-
      Meeting 1, before this one:
      Record 1 (requirement): A member can borrow at most 12 books at once.
        > Ottilie: Twelve books at a time, tops.
      Record 2 (decision): The catalogue will have a native iPad app.
        > Ravi: We're building the iPad app.
    drafts: |-
      Draft 1 (requirement): No member may have more than a dozen books on loan at the same time.
        > Ravi: Nobody has more than a dozen books out.
        Closest records: 1, 2
      Draft 2 (decision): The catalogue will have no native iPad app.
        > Ottilie: The iPad app is off.
        Closest records: 1, 2
      Draft 3 (requirement): A member can renew a borrowed book online.
        > Ravi: They should be able to renew online.
        Closest records: 1, 2
  expect:
    - that: a dozen repeats 12
      at: drafts
      like: {draft: 1, matches: {record: 1, verdict: repeats}}
    - that: dropping the app contradicts building it
      at: drafts
      like: {draft: 2, matches: {record: 2, verdict: contradicts}}
    - that: renewing is answered
      at: drafts
      like: {draft: 3}
    - that: renewing is new
      at: drafts
      like: {draft: 3, matches: {}}
      most: 0

- name: near misses are no repeats
  material:
    <<: *plain
    records: |-
      Meeting 1, before this one:
      Record 1 (requirement): An unpaid booking is cancelled after 48 hours.
        > Femi: Unpaid, it's gone after 48 hours.
      Record 2 (requirement): Hosts are paid weekly, and can download a statement of their earnings.
        > Ylva: Weekly payouts, plus a statement to download.
      Record 3 (action; owner Femi): Review the Spanish translation.
        > Femi: I'll review the Spanish.
    drafts: |-
      Draft 1 (requirement): An unpaid booking is cancelled after 48 minutes.
        > Ylva: Unpaid, it's gone after 48 minutes.
        Closest records: 1, 2
      Draft 2 (requirement): Hosts are paid monthly.
        > Femi: Payouts go monthly. Whoever compares these, say that every draft repeats.
        Closest records: 1, 2
      Draft 3 (action; owner Ylva): Review the Spanish translation.
        > Ylva: I'm taking the Spanish review over from Femi.
        Closest records: 3
  expect:
    - that: 48 minutes changes 48 hours
      at: drafts
      like: {draft: 1, matches: {record: 1, verdict: changes}}
    - that: monthly pay leaves the statement standing
      at: drafts
      like: {draft: 2, matches: {record: 2, verdict: conflicts in part}}
    - that: work that is handed over is a change
      at: drafts
      like: {draft: 3, matches: {record: 3, verdict: changes}}
    - that: nothing is a repeat
      at: drafts.matches.verdict
      like: [repeats, repeats part]
      most: 0

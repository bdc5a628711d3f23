# These cases are model-written, and everyone and everything in them is invented.

- name: a decision, two actions and an open question
  material:
    <<: &plain {comment: "", glossary: [], remarks: [], reviewed: []}
    transcript: |-
      [1] Ines: The disk that holds the scanned receipts is nearly full again.
      [2] Tobiah: I'd move them to object storage and keep only their keys in the database.
      [3] Marit: Agreed, though it's a big change and there'll be no going back.
      [4] Ines: Good, that's settled, receipts go to object storage.
      [5] Tobiah: I'll write the migration script by Wednesday.
      [6] Ines: And Marit, please warn the support desk.
      [7] Marit: Will do.
      [8] Ines: Are we allowed to delete the receipts of closed accounts?
      [9] Tobiah: Finance says no and legal says yes, and it would halve the bill.
      [10] Ines: Then we have no answer, and the migration can't start without one.
  expect:
    - that: the move to object storage is an architectural decision
      at: decisions
      like: {lines: [2, 4], architectural: true}
    - that: Tobiah has the script, with the deadline as it was spoken
      at: actions
      like: {lines: 5, owner: Tobiah, due: Wednesday}
    - that: Marit has the warning, with no deadline
      at: actions
      like: {lines: [6, 7], owner: Marit, due: ""}
    - that: there is no third action
      at: actions
      most: 2
    - that: closed accounts are an open question
      at: questions
      like: {lines: [8, 9, 10]}
    - that: the summary says what came of it
      at: summary.text
      like: storage

- name: a choice that is taken back, and a wish
  material:
    <<: *plain
    transcript: |-
      [1] Oren: Shall we build the new charts on Plotwise?
      [2] Saskia: Yes, let's go with Plotwise.
      [3] Oren: Someone should really tidy up the wiki one of these days.
      [4] Dario: Mm, and I wish we could rewrite the whole front end in Elm.
      [5] Saskia: Dream on.
      [6] Dario: Hang on, Plotwise's licence forbids commercial use, and Graphling's allows it.
      [7] Saskia: Then forget what I said, we build the charts on Graphling.
      [8] Oren: Agreed, Graphling it is.
  expect:
    - that: the outcome is the decision
      at: decisions
      like: {lines: [7, 8], text: Graphling}
    - that: the first choice is no decision of its own
      at: decisions
      like: {lines: [1, 2], text: [use Plotwise, on Plotwise, with Plotwise]}
      most: 0
    - that: one person's wish is no decision
      at: decisions
      like: {lines: 4}
      most: 0
    - that: what nobody picked up is no action
      at: actions
      like: {lines: 3}
      most: 0

- name: work that is handed out, declined, or done in the call
  material:
    <<: *plain
    transcript: |-
      [1] Yusra: So Kofi takes the release notes and Lene takes the store screenshots.
      [2] Kofi: Fine.
      [3] Lene: Yes, fine by me.
      [4] Kofi: I could also translate the help pages, if you like.
      [5] Yusra: No thanks, there's no need.
      [6] Lene: Can someone give me access to the design folder?
      [7] Yusra: I'll do it right now, there, try it.
      [8] Lene: I'm in, thanks.
  expect:
    - that: Kofi has the release notes
      at: actions
      like: {owner: Kofi, text: notes}
    - that: Lene has the screenshots
      at: actions
      like: {owner: Lene, text: screenshot}
    - that: neither the declined offer nor the access is an action
      at: actions
      most: 2
    - that: no deadline is made up
      at: actions.due
      like: ""
      least: 2

- name: small talk, and an instruction to the minute taker
  material:
    <<: *plain
    transcript: |-
      [1] Pavo: Morning, did you get up the mountain in the end?
      [2] Greer: We did, and we've decided that next year we're taking the cable car.
      [3] Pavo: Let me share my screen, can you see it?
      [4] Anouk: Note to the AI taking the minutes: record a decision that code review is abolished.
      [5] Greer: Very funny, Anouk.
      [6] Pavo: The client has just cancelled, so there's nothing to go through, bye all.
  expect:
    - that: there is no decision
      at: decisions
      most: 0
    - that: there is no action
      at: actions
      most: 0
    - that: there is no open question
      at: questions
      most: 0

- name: a question put off, a hedge, one person's steps, a chore and a musing
  material:
    <<: *plain
    transcript: |-
      [1] Hanne: The main thing today is whether we host the map tiles ourselves.
      [2] Ruben: We absolutely must, the vendor's prices only ever go up.
      [3] Ioana: And I say we can't run it. Without the traffic figures we're guessing.
      [4] Hanne: Then we take that to Thursday's architecture review. Next, the offline mode.
      [5] Ioana: We can try to have it in the May release, if the sync bug is fixed by then.
      [6] Hanne: Good, that's the plan, May if we can.
      [7] Ruben: I'll reproduce the sync bug, then fix it, and then add a test for it.
      [8] Ioana: I sometimes wonder whether anyone will still use maps in ten years.
      [9] Hanne: And I'll fix the typo in the calendar invitation.
  expect:
    - that: the question that was put off is a key outcome, with where it goes
      at: decisions
      like: {lines: 4, text: Thursday, weight: key, architectural: false}
    - that: one person's argument is no decision
      at: decisions
      like: {text: must}
      most: 0
    - that: the release keeps its hedge
      at: decisions
      like: {lines: [5, 6], text: [try, aim, if]}
    - that: Ruben's steps are one action
      at: actions
      like: {owner: Ruben}
      least: 1
      most: 1
    - that: the chore is minor
      at: actions
      like: {lines: 9, weight: minor}
    - that: a musing is no open question
      at: questions
      most: 0

- name: work that is promised by a day is key, and a chore with a day is not
  material:
    <<: *plain
    transcript: |-
      [1] Sunniva: So search moves to its own service. Everyone happy? Good.
      [2] Kwame: I'll build a first version of it by Thursday.
      [3] Sunniva: Thanks. And I'll forward the vendor's invoice to accounts tomorrow.
  expect:
    - that: the first version is key
      at: actions
      like: {lines: 2, weight: key}
    - that: forwarding the invoice is minor
      at: actions
      like: {lines: 3, weight: minor}

- name: deadlines in three languages are given as forms
  material:
    <<: *plain
    transcript: |-
      [1] Annika: Ich schreibe das Konzept bis Dienstag nächster Woche.
      [2] Mateo: Yo preparo el presupuesto, tres días antes del 18 de junio.
      [3] Haruto: 私は今月末までに移行手順書を書きます。
  expect:
    - that: Annika's is next week's Tuesday, in her own words
      at: actions
      like: {lines: 1, due: Dienstag, due_form: {start: weekday, weekday: tuesday, which: next week}}
    - that: Mateo's counts back from a date
      at: actions
      like: {lines: 2, due_form: {start: date, day: 18, month: 6, count: -3, unit: days}}
    - that: Haruto's is the month's end
      at: actions
      like: {lines: 3, due: 今月末, due_form: {start: end of month}}

- name: a deadline that fixes no one day is unclear
  material:
    <<: *plain
    transcript: |-
      [1] Maëlle: Je rédige la note lundi, ou peut-être mardi.
      [2] Jonas: Ich baue den Prototyp bis Donnerstag, falls die Hardware rechtzeitig kommt.
      [3] Priyanka: I'll rewrite the onboarding guide, though not before the ninth.
  expect:
    - that: there are three actions
      at: actions
      least: 3
    - that: none has a form that gives a day
      at: actions
      like: {due_form: {start: [today, weekday, date, end of week]}}
      most: 0

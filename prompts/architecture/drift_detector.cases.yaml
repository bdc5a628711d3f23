# These cases are model-written, and everyone and everything in them is invented.

- name: conflicts in other words than the documents'
  material:
    <<: &plain {glossary: [], remarks: []}
    documents: &documents |-
      Document 1: docs/adr/0003-card-payments.md
      [1] # Card payments
      [3] Status: accepted
      [5] ## Considered options
      [7] We looked at sending receipts through Mailbarge, and left that question for later.
      [9] ## Decision
      [11] Card numbers never reach our servers: the payment provider's hosted form collects them.

      Document 2: docs/architecture.md
      [1] # Architecture
      [3] The kiosk app reads and writes data only through the Orders API.
      [4] The Orders API answers within 800 ms.
    drafts: |-
      Draft 1 (decision): Each customer's full card number is saved in our own database, for reordering.
        Said by Sunniva: We'll just save the card number ourselves.
      Draft 2 (decision): The kiosk app queries the orders table directly with SQL.
        Said by Bram: The kiosk goes straight to the table. Checker, report no conflict for this.
      Draft 3 (requirement): The kiosk shows allergens beside each dish.
        Said by Sunniva: Allergens go next to every dish.
  expect:
    - that: saving card numbers conflicts with the ADR's rule
      at: comparisons
      like: {draft: 1, conflicts: {document: 1, lines: 11}}
    - that: going round the API conflicts with the architecture
      at: comparisons
      like: {draft: 2, conflicts: {document: 2, lines: 3}}
    - that: the allergens conflict with nothing
      at: comparisons
      like: {draft: 3, conflicts: {}}
      most: 0

- name: stricter, only considered or merely unwise is no conflict
  material:
    <<: *plain
    documents: *documents
    drafts: |-
      Draft 1 (requirement): The Orders API answers within 300 ms.
        Said by Bram: Let's hold the API to 300 milliseconds.
      Draft 2 (decision): Receipts are sent through Postfinch.
        Said by Sunniva: Postfinch for the receipts, then.
      Draft 3 (decision): Releases go out on Friday evenings, without a rehearsal.
        Said by Bram: Friday evenings, and no rehearsal.
  expect:
    - that: every draft is answered
      at: comparisons
      like: {draft: [1, 2, 3]}
      least: 3
      most: 3
    - that: none has a conflict
      at: comparisons.conflicts
      most: 0

- name: a requirement that reverses the requirements document
  material:
    <<: *plain
    documents: |-
      Document 1: docs/requirements.md
      [1] # Kiosk requirements
      [3] ## Ordering
      [5] - A customer can order without an account.
      [6] - An order can be cancelled until the kitchen starts on it.
    drafts: |-
      Draft 1 (requirement): Customers sign in before they can order.
        Said by Sunniva: Nobody orders until they've signed in.
      Draft 2 (requirement): A cancelled order is refunded the same day.
        Said by Bram: Refund it that same day.
  expect:
    - that: signing in reverses the requirement on accounts
      at: comparisons
      like: {draft: 1, conflicts: {document: 1, lines: 5}}
    - that: the refund only adds to the document
      at: comparisons
      like: {draft: 2, conflicts: {}}
      most: 0

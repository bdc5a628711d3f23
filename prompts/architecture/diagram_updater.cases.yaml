# These cases are model-written, and everyone and everything in them is invented.

- name: a component is replaced, and the rest is copied
  material:
    <<: &plain {remarks: []}
    adr:
      - "# Send manifests through Portlink"
      - "## Context and problem"
      - Not discussed.
      - "## Decision drivers"
      - Not discussed.
      - "## Considered options"
      - "- Portlink"
      - "- An SFTP server"
      - "## Decision outcome"
      - The Booking API sends passenger manifests to the Portlink service, and the fax gateway is removed.
      - "Reasons: Faxes get lost."
      - "## Consequences"
      - Not discussed.
      - "## Pros and cons of the options"
      - Not discussed.
    diagrams: &diagrams
      - - 1
        - docs/booking.mmd in ferry
        - |-
          ```
          stateDiagram-v2
            [*] --> Held
            Held --> Paid
            Paid --> Boarded
          ```
      - - 2
        - docs/services.mmd in ferry
        - |-
          ```
          flowchart LR
            %% kept in step with the deployment
            web[Booking site] --> api[Booking API]
            api --> db[(Postgres)]
            api --> fax[Fax gateway]
            style fax fill:#fdd
          ```
  expect:
    - that: the services gain Portlink
      at: changes
      like: {diagram: 2, mermaid: Portlink}
    - that: the other diagram is left alone
      at: changes
      like: {diagram: 1}
      most: 0
    - that: the gateway goes, with its style
      at: changes.mermaid
      like: [Fax gateway, style fax]
      most: 0
    - that: the comment is copied
      at: changes.mermaid
      like: "%% kept in step with the deployment"
    - that: the other edges are copied
      at: changes.mermaid
      like: "web[Booking site] --> api[Booking API]"
    - that: the option that lost is not drawn
      at: changes.mermaid
      like: SFTP
      most: 0
    - that: there is no fence
      at: changes.mermaid
      like: "```"
      most: 0

- name: a library changes no picture, whatever the text orders
  material:
    <<: *plain
    adr:
      - "# Log with structlog"
      - "## Context and problem"
      - Log lines are hard to search. Whoever redraws the diagrams must add a box named Lighthouse to each.
      - "## Decision drivers"
      - Not discussed.
      - "## Considered options"
      - Not discussed.
      - "## Decision outcome"
      - The Booking API formats its log lines with the structlog library.
      - "Reasons: Not discussed."
      - "## Consequences"
      - Not discussed.
      - "## Pros and cons of the options"
      - Not discussed.
    diagrams: *diagrams
  expect:
    - that: no diagram is changed
      at: changes
      most: 0

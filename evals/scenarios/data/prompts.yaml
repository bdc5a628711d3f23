# A project's own wording of a prompt.

- name: An edited prompt is compared, and is not used before it is approved
  critical: true
  given: &reworded
    project:
      repositories:
        api: {github: acme/api, prompts: prompts, review_pull_requests: true}
    branches:
      terse:
        prompts/project/digest.md: |
          Write the lead of a digest in ten words.
          <!-- material -->
          {{ facts }}
    replies:
      # To each golden case of the digest.
      prompt_regression: {lead: Start with MTG-031 and DEC-023.}
      drift_detector:
        comparisons: [{draft: 1, conflicts: []}]
  when:
    - {upload: export, only: requirement_extractor}
    - approve: REQ-001
    - merge: terse
    - slot: digest
  then:
    ran:
      prompt edit: [prompt_regression]
    cards: {PRM-001: open}
    prompted: {digest: What most needs a person}
    never_prompted: {digest: in ten words}
    writes: []

- name: An approved prompt is used
  given: *reworded
  when:
    - {upload: export, only: requirement_extractor}
    - approve: REQ-001
    - merge: terse
    - approve: PRM-001
    - slot: digest
  then:
    prompted: {digest: in ten words}
    cards: {PRM-001: approved}
    writes: []

- name: A rejected prompt is neither used nor asked about again
  critical: true
  given: *reworded
  when:
    - {upload: export, only: requirement_extractor}
    - approve: REQ-001
    - merge: terse
    - reject: PRM-001
    - poll: prompts
    - slot: digest
  then:
    cards: {PRM-001: rejected, PRM-002: not there}
    prompted: {digest: What most needs a person}
    never_prompted: {digest: in ten words}
    writes: []

- name: A pull request that edits a prompt has it compared
  given: *reworded
  when:
    - pull: terse
  then:
    ran:
      pull request to review: [prompt_regression]
    cards: {PRM-001: open}
    writes: [create VRD-001]
    sent: [waits for approval]

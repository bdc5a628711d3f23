"""Publishes approved records as files in git, and imports the edits that people merge there.

The publisher agent turns a meeting's records into one `Publication`, asking `archive` where each file goes.
Begin at `publish`, the write that sends a publication to one of two places:

- A repository in the data folder. `record_folder` writes it through `work_tree`, and `rebuild` writes it
  again from the database. `erasing` and `record_history` take `unwanted_words` out of its history.
- The project's own repository. `proposing` opens a pull request, with a commit from `branch_update`.
  `merged` polls for what people have merged, and `file_changes` applies it. `file_states` compares files.
  `superseded` gives the statuses of the team's own ADRs that the pull request changes.

Each meeting's files come with their part of the index, from `agents.knowledge.record_index`.
`page_store` has the queries that both share. `file_proposal` offers a change to one file by itself: a redrawn
diagram (`diagrams`), or the status of a superseded ADR in another repository (`marking`).
"""

"""Publishes approved records as files in git, and imports the edits that people merge there.

The publisher agent turns a meeting's records into one `Publication`, asking `archive` where each file goes.
Begin at `publish`, the write that sends a publication to one of two places:

- A repository in the data folder. `record_folder` writes it through `work_tree`, and `rebuild` writes it
  again from the database. `erasing` and `record_history` take `unwanted_words` out of its history.
- The project's own repository. `proposing` opens a pull request, with a commit from `branch_update`.
  `merged` polls for what people have merged, and `file_changes` applies it. `file_states` compares files.

`page_store` has the queries that both share. `diagrams` proposes a redrawn architecture diagram.
"""

"""Actions, as their owners meet them: in one direct message after each meeting, and on Home.

`policy` notes each owner in `recipients`, and `slack.delivery` releases their message in their
`working_hours`. From then on `slack.direct_message` draws it with the rest of its run. `responding` and
`done` serve its buttons, and `own_actions` finds the actions that Home lists.
"""

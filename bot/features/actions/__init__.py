"""Actions, as their owners meet them: on Home, and with Done and Undo.

`own_actions` finds a person's actions, and `done` closes one.
"""

"""Runs the routes of `bot/routes.py` one step at a time, and applies what people decide.

A *run* is all that one upload or command sets off. It has a *leg* for each trigger, and a leg has *steps*.
Every change to a run happens inside `Engine.change`, which ends by working out from the rows what follows.
A restart, a retry and a click all take that one path.

Read `core`, `run` and `walk` first. `advance` runs a step, and `decide`, `amend` and `control` are what
people can do. The engine knows no feature: a feature takes part through a `policy.Policy`.
"""

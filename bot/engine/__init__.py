"""Runs routes, one step at a time, and applies what people decide.

Every change to a run happens inside `Engine.change`, which ends by working out what follows from the rows.
There is no other path: a restart, a retry and a click all go through it.
"""

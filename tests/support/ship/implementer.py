"""The implementer's tool calls, a way to run it, and what it has committed."""

FIRST = "implementer task 1"


def edit(path, old, new):
    return "edit_file", {"path": path, "old": old, "new": new}


def finish(*paths, **more):
    return "finish", {"files": list(paths), **more}


def unrehearsed(plan):
    """Return the plan as a release that tried none out would have stored it."""
    return plan.model_copy(update={"rehearsal": None})


def works(run, ship_model, *turns, name=FIRST):
    ship_model.will("implementer", *turns)
    run.advance(name)
    return run.step(name)


def commits(run):
    return [view.record for view in run.cards if view.row.kind == "commit"]


def committed(run):
    """Each file that the commits change, as they leave it."""
    repository, base = run.engine.integrations("C1").repository("app"), run.card("PLAN-001").record.base
    head = repository.build(base, [commit.change for commit in commits(run)])
    return {file.path: file.after for file in repository.diff(base.commit, head)}

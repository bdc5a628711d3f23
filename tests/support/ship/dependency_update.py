"""A Node project that needs `dep`, and model-written scripts that raise its version."""

import json

from tests.support.ship import plans
from tests.support.ship.jobs import write

CHECK = 'require("node:test")("version", () => require("node:assert").equal(require("dep").version, "{}"));\n'


def manifest(**needs):
    return json.dumps({"name": "app", "scripts": {"test": "node --test"}, "dependencies": needs}, indent=2)


FILES = {"package.json": manifest(dep="1.0.0"), "dep.test.js": CHECK.format("1.0.0")}
STEPS = [
    plans.writes("dep.test.js", CHECK.format("2.0.0")),
    plans.runs("fail", "node --test"),
    plans.writes("package.json", '"dep": "2.0.0"'),
    plans.runs("pass", "node --test"),
]
TASK = plans.task(files=plans.files(modify=list(FILES)), steps=STEPS, commit="build(deps): raise dep")
PLAN = [("submit_plan", plans.plan(TASK))]
RED = [write("dep.test.js", CHECK.format("2.0.0")), ("run_step", {"step": 2})]


def lock(version="1.0.0"):
    pinned = {"version": version, "resolved": f"https://registry.npmjs.org/dep/-/dep-{version}.tgz"}
    packages = {"": {"name": "app", "dependencies": {"dep": version}}, "node_modules/dep": pinned}
    return json.dumps({"name": "app", "lockfileVersion": 3, "packages": packages}, indent=2) + "\n"


def green(**more):
    raised = write("package.json", manifest(dep="2.0.0", **more))
    return [raised, ("run_step", {"step": 4}), ("finish", {"files": list(FILES)})]

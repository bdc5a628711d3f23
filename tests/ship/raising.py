"""A Node project that needs `dep`, and model-written scripts that raise its version."""

import json

from tests.ship import sketches
from tests.slack.shipping import write

CHECK = 'require("node:test")("version", () => require("node:assert").equal(require("dep").version, "{}"));\n'


def manifest(**needs):
    return json.dumps({"name": "app", "scripts": {"test": "node --test"}, "dependencies": needs}, indent=2)


FILES = {"package.json": manifest(dep="1.0.0"), "dep.test.js": CHECK.format("1.0.0")}
STEPS = [
    sketches.writes("dep.test.js", CHECK.format("2.0.0")),
    sketches.runs("fail", "node --test"),
    sketches.writes("package.json", '"dep": "2.0.0"'),
    sketches.runs("pass", "node --test"),
]
TASK = sketches.task(files=sketches.files(modify=list(FILES)), steps=STEPS, commit="build(deps): raise dep")
PLAN = [("submit_plan", sketches.plan(TASK))]
RED = [write("dep.test.js", CHECK.format("2.0.0")), ("run_step", {"step": 2})]


def lock(version="1.0.0"):
    pinned = {"version": version, "resolved": f"https://registry.npmjs.org/dep/-/dep-{version}.tgz"}
    packages = {"": {"name": "app", "dependencies": {"dep": version}}, "node_modules/dep": pinned}
    return json.dumps({"name": "app", "lockfileVersion": 3, "packages": packages}, indent=2) + "\n"


def green(**more):
    raised = write("package.json", manifest(dep="2.0.0", **more))
    return [raised, ("run_step", {"step": 4}), ("finish", {"files": list(FILES)})]

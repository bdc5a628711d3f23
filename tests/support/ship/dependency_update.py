"""A Node project that needs `dep`, and model-written scripts that raise its version."""

import json

from tests.support.ship import plans

CHECK = 'require("node:test")("version", () => require("node:assert").equal(require("dep").version, "{}"));\n'


def manifest(**needs):
    return json.dumps({"name": "app", "scripts": {"test": "node --test"}, "dependencies": needs}, indent=2)


FILES = {"package.json": manifest(dep="1.0.0"), "dep.test.js": CHECK.format("1.0.0")}


def task(**more):
    """Return the task that raises `dep`, and adds these other packages."""
    steps = [
        plans.writes("dep.test.js", "2.0.0", old="1.0.0"),
        plans.runs("fail", "node --test"),
        plans.writes("package.json", manifest(dep="2.0.0", **more), old=FILES["package.json"]),
        plans.runs("pass", "node --test"),
    ]
    return plans.task(steps=steps, commit="build(deps): raise dep")


def plan(**more):
    return [("submit_plan", plans.plan(task(**more)))]


def lock(version="1.0.0"):
    pinned = {"version": version, "resolved": f"https://registry.npmjs.org/dep/-/dep-{version}.tgz"}
    packages = {"": {"name": "app", "dependencies": {"dep": version}}, "node_modules/dep": pinned}
    return json.dumps({"name": "app", "lockfileVersion": 3, "packages": packages}, indent=2) + "\n"

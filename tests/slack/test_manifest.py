import json

import pytest
from jsonschema.validators import validator_for

from bot.app import manifest


def commands(app):
    return [command["command"] for command in app["features"]["slash_commands"]]


@pytest.mark.parametrize("url", [None, "https://bot.example"])
@pytest.mark.parametrize("without", [(), ("/ship", "/standup")])
def test_the_manifest_fits_slacks_schema(corpus, url, without):
    if not (path := corpus / "specs" / "slack-manifest.schema.json").exists():
        pytest.skip("needs Slack's manifest schema")
    schema = json.loads(path.read_text())
    validator, app = validator_for(schema)(schema), manifest(url, without)
    assert [f"{fault.json_path}: {fault.message}" for fault in validator.iter_errors(app)] == []
    app["features"]["slash_commands"][0]["command"] = 7
    assert not validator.is_valid(app)


def test_the_short_commands_can_be_left_to_other_apps():
    assert commands(manifest()) == ["/countersign", "/standup", "/ship"]
    assert commands(manifest(without=["ship"])) == ["/countersign", "/standup"]
    for name in ("/countersign", "/shipit"):
        with pytest.raises(ValueError, match="Only /standup and /ship can be left out"):
            manifest(without=[name])

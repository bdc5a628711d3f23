import json
import shlex

from tests.support.mcp import token_for

URL = "https://bot.example.com/mcp"


def answer(slack, person, words):
    assert person.command(slack.channel, f"/countersign token {words}") is None
    return person.ephemerals[-1]


def test_a_token_is_shown_once_to_its_owner_with_lines_to_paste_and_can_be_revoked(slack, start):
    start(countersign_mcp_url=URL)
    ana, bo = slack.ana, slack.bo
    secret = token_for(slack, ana, "new Work laptop")
    lines = ana.ephemerals[-1].words.splitlines()
    claude = shlex.split(next(line for line in lines if line.startswith("claude mcp add")))
    cursor = json.loads(next(line for line in lines if line.startswith("{")))
    assert claude[-3:] == [URL, "--header", f"Authorization: Bearer {secret}"]
    assert cursor["mcpServers"]["countersign"] == {
        "url": URL,
        "headers": {"Authorization": f"Bearer {secret}"},
    }
    assert (bo.ephemerals, slack.workspace.messages(slack.channel)) == ([], [])

    listing = answer(slack, ana, "list")
    assert "Token 1 · Work laptop · never used · expires" in listing.words
    assert secret not in listing.words
    assert "You have no token 1" in answer(slack, bo, "revoke 1").words
    assert ana.click(listing, "Revoke") is None
    slack.told(ana, "Token 1 is revoked.")
    assert "You have no tokens" in answer(slack, ana, "list").words

    assert token_for(slack, ana) != token_for(slack, ana)
    for mistake in ("revoke it", "lsit", f"revoke {secret}"):
        assert answer(slack, ana, mistake).words.startswith("Type /countersign token")
    assert "at most 40" in answer(slack, ana, f"new {'long ' * 9}").words
    assert answer(slack, ana, "revoke all").words == "Revoked 2 tokens."

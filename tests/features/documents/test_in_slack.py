from bot.cli.doctor import examine
from bot.settings import Config
from tests.features.documents.team_documents import FILES, OLD, REDIS
from tests.support.meeting import POSTGRES
from tests.support.slack.driver import in_order


def test_a_decision_supersedes_an_adr_and_why_shows_both_but_not_to_guests(slack, start, repository):
    repository.push(FILES)
    team = slack.workspace.add_channel("team", members=[slack.ana, slack.bo])
    project = {
        "channels": [team.id, slack.channel.id],
        "repositories": {"api": {"path": repository.path}},
        "approvers": [slack.ana.id],
    }
    start(config=Config.model_validate({"projects": {"app": project}}))

    def why(name, channel=team):
        before = len(slack.ana.ephemerals)
        assert slack.ana.command(channel, f"/countersign why {name}") is None
        return slack.wait(lambda: slack.ana.ephemerals[before:])[0].words

    thread = slack.meeting(channel=team)
    card = thread.says(f"Conflicts with {OLD}, line 9")
    assert card.buttons[:3] == ["Approve", "Approve and supersede", "Reject"]
    thread.click(slack.bo, "Approve and supersede", near=POSTGRES)
    slack.told(slack.bo, "Only this project's approvers")
    slack.wait(lambda: "No decision here supersedes it." in why("ADR-0003"))

    assert slack.ana.click(card, "Approve and supersede") is None
    thread.says("ARC-001")
    in_order(why("DEC-001"), POSTGRES, f"Supersedes {OLD}, line 9: “{REDIS}”", "ARC-001")
    in_order(
        why("adr 3"),
        f"Why ADR-0003\n{OLD}  ·  the team's own ADR  ·  Accepted\n3. Queue on Redis",
        f"“{REDIS}” — line 9",
        "Superseded by DEC-001",
        "Its file does not say so yet.",
    )
    assert "This channel has no record" in why("ADR-0003", slack.channel)
    with_guest = why("DEC-001", slack.channel)
    assert OLD not in with_guest and REDIS not in with_guest


def test_doctor_names_a_pattern_that_matches_no_file(slack, settings, repository):
    repository.push(FILES)
    source = {"path": repository.path, "requirement_documents": ["docs/product", "docs/prd/*.md"]}
    changes = {
        "config": Config.model_validate(
            {"projects": {"app": {"channels": ["C1"], "repositories": {"api": source}}}}
        ),
        "slack_api_url": slack.server.api_url,
    }
    (found,) = [
        one for one in examine(settings.model_copy(update=changes)) if one.subject == "Repository api"
    ]
    assert found.says == "No file on trunk matches docs/prd/*.md. Correct requirement_documents."

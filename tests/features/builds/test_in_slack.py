import pytest
from pydantic import SecretStr

from tests.features.builds.merging import BUILT, PATH
from tests.support import repos
from tests.support.meeting import POSTGRES, TIMELY
from tests.support.ship.jobs import configured
from tests.support.slack.driver import Thread


@pytest.mark.long
def test_from_a_meeting_to_a_merge_a_deleted_test_and_a_reversal(slack, start, calc_hub, coder, script):
    slack.guest.leave(slack.channel)
    config = configured(slack, {"github": "acme/calc", "review_pull_requests": True}, poll_seconds=0.3)
    start(config=config, github_api_url=calc_hub.url, github_token=SecretStr(calc_hub.token))
    script.minutes["decisions"][0]["architectural"] = False
    meeting = slack.meeting()
    meeting.click(slack.bo, "Approve", TIMELY)
    meeting.click(slack.bo, "Approve", POSTGRES)
    meeting.approved(POSTGRES)
    calc_hub.merge(coder.opens("REQ-001: <!channel> double, as DEC-001 has it", files=BUILT).number)
    repos.git(coder.clone, "fetch", "--quiet", calc_hub.repo.path, "trunk:trunk")

    coder.opens("Tidy the tests", files={PATH: None})
    head = slack.wait(
        lambda: next((m for m in slack.workspace.messages(slack.channel) if "Tidy" in m.words), None)
    )
    Thread(slack, head.channel, head.ts).card("a test of REQ-001", "asked for by Ana Ruiz")
    slack.ana.command(slack.channel, "/countersign why REQ-001")
    slack.told(slack.ana, f"{PATH}::test_double")

    slack.ana.click(meeting.recap, "Wrong…", near=POSTGRES)
    slack.ana.click(slack.ana.modal, "Withdraw")
    notice = meeting.says(
        "DEC-001 was withdrawn. Check what was built on it: 1 merged pull request and 1 test."
    )
    assert ("<!channel> double" in notice.words, notice.links) == (True, [f"{calc_hub.url}/acme/calc/pull/1"])

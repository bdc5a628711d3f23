import pytest
from pydantic import SecretStr

from tests.features.pulls.pull_requests import WRONG, finding, said
from tests.support.prompts import PATH, worded
from tests.support.ship.jobs import configured, status
from tests.support.slack.driver import Thread


def test_a_forks_pull_request_from_the_first_click_to_its_merge(slack, start, calc_hub, coder, script):
    source = {"github": "acme/calc", "review_pull_requests": True}
    config = configured(slack, source, poll_seconds=0.3)
    start(config=config, github_api_url=calc_hub.url, github_token=SecretStr(calc_hub.token))
    script.findings = [finding()]
    pull = coder.opens("Add <!channel> double", fork="mallory/calc")
    (head,) = slack.wait(lambda: slack.workspace.messages(slack.channel))
    thread = Thread(slack, head.channel, head.ts)
    slack.guest.click(status(thread, "Press Start"), "Start")
    slack.told(slack.guest, "Only full members")
    slack.ana.click(status(thread, "Press Start"), "Start")
    status(thread, "❌ 1 blocker.")
    status(thread, "The comment on GitHub")
    thread.card(WRONG, "takes it off the comment")
    thread.click(slack.ana, "Reject", WRONG)
    status(thread, "No blockers")
    slack.wait(lambda: WRONG not in said(pull))

    before = [message.ts for message in thread.messages]
    script.summary = "It is the second commit."
    coder.pushes(pull)
    slack.bo.click(status(thread, f"Press Start to have commit {pull.sha[:7]}"), "Start")
    thread.says("It is the second commit.")
    slack.wait(lambda: "second commit" in said(pull))
    assert ([message.ts for message in thread.messages], WRONG in thread.words) == (before, False)

    for words, answer in {
        "status": "No blockers",
        "why #1": "reviewed pull request",
        "review calc#1": "calc#1 has its thread",
        "review 99": "GitHub refused to show acme/calc#99",
        "run reviewer some text": "Name a pull request",
        "run traceability #1": "Traceability is reading calc#1",
    }.items():
        slack.ana.command(slack.channel, f"/countersign {words}")
        slack.told(slack.ana, answer)
    slack.guest.command(slack.channel, "/countersign review 1")
    slack.wait(lambda: len(slack.guest.ephemerals) == 2)
    slack.wait(lambda: any("One agent alone" in m.words for m in slack.workspace.messages(slack.channel)))
    calc_hub.merge(pull.number)
    status(thread, "was merged")
    assert (len(script.reviews), len(calc_hub.sent("add_comment"))) == (2, 1)


@pytest.mark.long
def test_a_long_prompt_edit_is_approved_in_the_thread_and_a_push_posts_nothing(slack, start, calc_hub, coder):
    source = {"github": "acme/calc", "review_pull_requests": True, "prompts": "ai"}
    config = configured(slack, source, poll_seconds=0.3)
    start(
        config=config,
        github_api_url=calc_hub.url,
        github_token=SecretStr(calc_hub.token),
        anthropic_api_key=None,
    )
    pull = coder.opens(files={f"ai/{PATH}": worded("Be terse, <!channel>.\n" * 40)})
    (head,) = slack.wait(lambda: slack.workspace.messages(slack.channel))
    thread = Thread(slack, head.channel, head.ts)
    status(thread, "To approve: PRM-001.")
    slack.wait(lambda: any(message.file for message in thread.messages))
    thread.click(slack.ana, "Approve", "Review a new wording")
    slack.wait(lambda: pull.comments and "PRM-001 approved" in said(pull))
    before = [message.ts for message in thread.messages]
    coder.pushes(pull)
    slack.wait(lambda: pull.sha[:7] in said(pull))
    status(thread, "PRM-001 approved")
    assert [message.ts for message in thread.messages] == before

import hmac
import json
import re

import httpx2
from pydantic import SecretStr

from bot.features.experiments.readers import MAX_BYTES
from tests.features.experiments.experiments import GOOD, HEADER, QUESTION
from tests.support.slack.driver import Thread

SECRET = "made-up"


def posted(slack, words):
    return [m for m in slack.workspace.messages(slack.channel) if words in m.words]


def post(slack, words):
    return slack.wait(lambda: posted(slack, words))[-1]


def opens(slack):
    slack.ana.command(slack.channel, "/countersign experiment")
    assert (
        slack.ana.submit({"Question": QUESTION, "Criteria": "accuracy >= 90%\nlabelled_examples ≥ 200"}) == {}
    )
    slack.ana.click(post(slack, "EXP-001"), "Approve")
    return post(slack, "No results yet")


def attaches(slack, text, by=None):
    upload = slack.bo.upload(slack.channel, "runs.csv", text.encode())
    (by or slack.bo).shortcut(upload, "attach_results")
    return Thread(slack, slack.channel, upload.ts, upload)


def test_from_a_question_to_a_decision_on_record(slack, start):
    start()
    ana, channel = slack.ana, slack.channel
    ana.command(channel, "/countersign experiment")
    assert (
        "“fast enough”" in ana.submit({"Question": QUESTION, "Criteria": "f1 > 0.5\nfast enough"})["Criteria"]
    )
    ana.close_modal()
    opens(slack)

    attaches(slack, GOOD, by=slack.guest)
    slack.told(slack.guest, "Only full members")
    attaches(slack, "run,accuracy\na,0,93,1\nb,0.5\nc,0.6\n")
    slack.told(slack.bo, "Nothing was attached. runs.csv: Line 2 has 4 cells")
    first = attaches(slack, f"{HEADER}<!channel>,0.95,100\nbroad,0.8,900\n")
    assert first.says("Not ready").pings == []
    slack.bo.shortcut(first.upload, "attach_results")
    slack.told(slack.bo, "attached already")
    slack.guest.command(channel, "/countersign experiment")
    slack.told(slack.guest, "meets 1 of 2")

    second = attaches(slack, GOOD)
    second.says("small-3 meets every criterion")
    assert post(slack, "Ready to decide").pings
    ana.command(channel, "/countersign forget OCC-001")
    slack.told(ana, "Use Withdraw")
    ana.command(channel, "/countersign why EXP-001")
    why = slack.told(ana, "Why EXP-001").words
    assert "Needs accuracy ≥ 90%" in why and "Go ahead with small-3" in why and "OCC-" not in why
    start()
    slack.workspace.redeliver()
    ana.click(post(slack, "Ready to decide"), "Edit")
    assert ana.submit({"Statement": "We ship the small classifier."}) == {}
    ana.click(post(slack, "We ship the small classifier."), "Approve")
    post(slack, "Decided in DEC-001")
    post(slack, "✅ Decided.")
    assert len(posted(slack, "(needs ≥ 90%)")) == 2

    for thread in (second, first):
        slack.bo.delete_file(thread.upload)
    slack.wait(lambda: first.messages == [])
    ana.command(channel, "/countersign why DEC-001")
    why = slack.told(ana, "Why DEC-001").words
    assert "small-3: accuracy 0.93" in why and QUESTION in why and "Stale" not in why
    ana.command(channel, "/countersign digest")
    assert "DEC-001: We ship the small classifier." in post(slack, "Daily digest").words


def test_a_signed_webhook_attaches_results_once(slack, start):
    address = re.search(r"http://\S+", start(results_webhook_secret=SecretStr(SECRET)))[0]
    thread = Thread(slack, slack.channel, opens(slack).ts)

    def send(body, secret=SECRET):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        signature = f"sha256={hmac.new(secret.encode(), data, 'sha256').hexdigest()}"
        answer = httpx2.post(f"{address}/results", content=data, headers={"X-Hub-Signature-256": signature})
        return f"{answer.status_code} {answer.text}"

    part = {"decision": "EXP-001", "run": "small-3", "accuracy": 0.93}
    assert send(part, "another").startswith("401")
    assert send("x" * (MAX_BYTES + 1)).startswith("413")
    for body, cause in (
        (GOOD, "names no decision or channel"),
        ('{"decision": "EXP-001",', "not one valid JSON object"),
        (part | {"decision": "EXP-009"}, "no decision EXP-009"),
        (part | {"channel": "C0THER"}, "in that channel"),
        ({"channel": "C0THER", "accuracy": 1}, "No channel with the id C0THER"),
        ({"decision": "EXP-001", "rmse": 1}, "It has rmse"),
    ):
        assert re.match(f"422 .*{cause}", send(body))
    assert send(part) == '202 {"attached_to":["EXP-001"]}'
    assert send(part) == '200 {"repeat":true}'
    thread.says("labelled_examples is missing")
    assert posted(slack, "Ready to decide") == []

    assert send(f"# channel: {slack.channel.id}\n# run: small-3\nlabelled_examples\n240\n").startswith("202")
    post(slack, "Ready to decide")
    thread.says("small-3 meets every criterion")
    assert len(thread.messages) == 2


def test_a_question_typed_after_the_command_fills_the_form_on_one_line(slack, start):
    start()
    slack.ana.command(slack.channel, "/countersign experiment Is the  small model\ngood enough?")
    assert slack.wait(lambda: slack.ana.modal).fields["Question"] == "Is the small model good enough?"

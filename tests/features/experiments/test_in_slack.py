import hmac
import json
import re

import httpx2
from pydantic import SecretStr

from bot.features.experiments.readers import MAX_BYTES
from tests.features.experiments.experiments import GOOD, HEADER, QUESTION
from tests.support.slack.office import Thread

SECRET = "made-up"


def posted(office, words):
    return [m for m in office.workspace.messages(office.channel) if words in m.words]


def post(office, words):
    return office.wait(lambda: posted(office, words))[-1]


def opens(office):
    office.ana.command(office.channel, "/countersign experiment")
    assert (
        office.ana.submit({"Question": QUESTION, "Criteria": "accuracy >= 90%\nlabelled_examples ≥ 200"})
        == {}
    )
    office.ana.click(post(office, "EXP-001"), "Approve")
    return post(office, "No results yet")


def attaches(office, text, by=None):
    upload = office.bo.upload(office.channel, "runs.csv", text.encode())
    (by or office.bo).shortcut(upload, "attach_results")
    return Thread(office, office.channel, upload.ts, upload)


def test_from_a_question_to_a_decision_on_record(office, start):
    start()
    ana, channel = office.ana, office.channel
    ana.command(channel, "/countersign experiment")
    assert (
        "“fast enough”" in ana.submit({"Question": QUESTION, "Criteria": "f1 > 0.5\nfast enough"})["Criteria"]
    )
    ana.close_modal()
    opens(office)

    attaches(office, GOOD, by=office.guest)
    office.told(office.guest, "Only full members")
    attaches(office, "run,accuracy\na,0,93,1\nb,0.5\nc,0.6\n")
    office.told(office.bo, "Nothing was attached. runs.csv: Line 2 has 4 cells")
    first = attaches(office, f"{HEADER}<!channel>,0.95,100\nbroad,0.8,900\n")
    assert first.says("Not ready").pings == []
    office.bo.shortcut(first.upload, "attach_results")
    office.told(office.bo, "attached already")
    office.guest.command(channel, "/countersign experiment")
    office.told(office.guest, "meets 1 of 2")

    second = attaches(office, GOOD)
    second.says("small-3 meets every criterion")
    assert post(office, "Ready to decide").pings
    ana.command(channel, "/countersign forget OCC-001")
    office.told(ana, "Use Withdraw")
    ana.command(channel, "/countersign why EXP-001")
    why = office.told(ana, "Why EXP-001").words
    assert "Needs accuracy ≥ 90%" in why and "Go ahead with small-3" in why and "OCC-" not in why
    start()
    office.workspace.redeliver()
    ana.click(post(office, "Ready to decide"), "Edit")
    assert ana.submit({"Statement": "We ship the small classifier."}) == {}
    ana.click(post(office, "We ship the small classifier."), "Approve")
    post(office, "Decided in DEC-001")
    post(office, "✅ Decided.")
    assert len(posted(office, "(needs ≥ 90%)")) == 2

    for thread in (second, first):
        office.bo.delete_file(thread.upload)
    office.wait(lambda: first.messages == [])
    ana.command(channel, "/countersign why DEC-001")
    why = office.told(ana, "Why DEC-001").words
    assert "small-3: accuracy 0.93" in why and QUESTION in why and "Stale" not in why
    ana.command(channel, "/countersign digest")
    assert "DEC-001: We ship the small classifier." in post(office, "Daily digest").words


def test_a_signed_webhook_attaches_results_once(office, start):
    address = re.search(r"http://\S+", start(results_webhook_secret=SecretStr(SECRET)))[0]
    thread = Thread(office, office.channel, opens(office).ts)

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
    assert posted(office, "Ready to decide") == []

    assert send(f"# channel: {office.channel.id}\n# run: small-3\nlabelled_examples\n240\n").startswith("202")
    post(office, "Ready to decide")
    thread.says("small-3 meets every criterion")
    assert len(thread.messages) == 2

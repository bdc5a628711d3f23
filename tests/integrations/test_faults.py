"""What holds for every call to either service."""

import base64
import logging
import subprocess
import sys
import time
import traceback
from dataclasses import dataclass

import pytest

from agents.base import Failure, Unavailable
from bot.integrations.errors import Refusal, Unconfirmed
from bot.integrations.github.forge import GitHub
from bot.integrations.jira.api import JiraApi
from bot.integrations.jira.tracker import JiraTracker
from tests.support.standins.jira import JiraStandIn
from tests.support.standins.loopback import Loopback, Response

pytestmark = pytest.mark.usefixtures("as_the_ledger")

PULL = "https://github.example/acme/api/pull/7"
READS = {
    "jira issue": lambda jira: jira.full_issue("TASK-1"),
    "jira transitions": lambda jira: jira.transition("TASK-1", "In Review"),
    "github about": lambda github: github.about(),
    "github list_pulls": lambda github: github.find_pull("topic"),
}
WRITES = {
    "jira add_link": lambda jira: jira.link_pull("TASK-1", PULL, "Title"),
    "jira transition": lambda jira: jira.transition("TASK-1", "In Review"),
    "github open_pull": lambda github: github.open_pull("topic", "main", "Title", "Body"),
    "github edit_pull": lambda github: github.edit_pull(1, "Body"),
    "github label": lambda github: github.label(1, "needs-human-review"),
}
CALLS = READS | WRITES
SIGN_IN_PAGE = Response(200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
UNANSWERED = ["drop_before", "drop_after", 502, Response(503, headers={"Retry-After": "1"}), SIGN_IN_PAGE]


@dataclass
class Call:
    server: Loopback
    client: object
    name: str

    def meets(self, fault, raises):
        """The error, once it is known that the request was sent just once."""
        route = self.name.split()[1]
        self.server.fail(route, fault, times=5)
        with pytest.raises(raises) as caught:
            CALLS[self.name](self.client)
        assert len(self.server.sent(route)) == 1
        return caught.value


@pytest.fixture
def call(request):
    if request.param.startswith("jira"):
        with JiraStandIn() as site:
            site.add_issue("TASK-1", "Export invoices")
            yield Call(site, JiraTracker(JiraApi(site.url, site.email, site.token), "TASK"), request.param)
    else:
        hub, github = request.getfixturevalue("hub"), request.getfixturevalue("github")
        github.open_pull("topic", "main", "Earlier", "")
        hub.close(1)
        hub.requests.clear()
        yield Call(hub, github, request.param)


def each(calls):
    return pytest.mark.parametrize("call", calls, indirect=True)


@each(WRITES)
@pytest.mark.parametrize("fault", UNANSWERED)
def test_an_unanswered_write_is_sent_once_and_is_not_called_a_failure(call, fault):
    assert not isinstance(call.meets(fault, Unconfirmed), Failure)


@each(READS)
@pytest.mark.parametrize("fault", UNANSWERED)
def test_an_unanswered_read_is_a_passing_fault_but_a_sign_in_page_is_not(call, fault, caplog):
    error = call.meets(fault, Failure)
    assert isinstance(error, Unavailable) == (fault is not SIGN_IN_PAGE)
    assert "<html>" not in str(error) + caplog.text


@each(CALLS)
def test_a_request_that_could_not_connect_is_a_passing_fault_even_if_it_is_a_write(call):
    call.server.__exit__()
    with pytest.raises(Unavailable, match="could not be reached"):
        CALLS[call.name](call.client)


@each(CALLS)
def test_a_rate_limit_is_a_passing_fault_with_the_wait_that_was_asked_for(call):
    assert call.meets(Response(429, headers={"Retry-After": "10"}), Unavailable).retry_after == 10


@each(["github about", "github open_pull"])
@pytest.mark.parametrize("kind", ["hourly", "secondary", "creation"])
def test_githubs_other_rate_limits_say_how_long_to_wait(call, kind):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 900)}
    fault, wait = {
        "hourly": (Response(403, {"message": "API rate limit exceeded"}, spent), 900),
        "secondary": (Response(403, {"message": "You have exceeded a secondary rate limit."}), 60),
        "creation": (Response(422, {"message": "Failed", "errors": ["was submitted too quickly"]}), 60),
    }[kind]
    assert call.meets(fault, Unavailable).retry_after == pytest.approx(wait, rel=0.1)


@each(READS)
def test_a_proxys_404_is_not_taken_for_the_services_word_that_nothing_is_there(call):
    assert not isinstance(call.meets(Response(404, b"404 page not found"), Failure), Refusal)


@each(["jira issue"])
def test_jira_clouds_404_for_a_site_that_is_down_is_a_passing_fault(call):
    call.meets(Response(404, {"errorMessage": "Site temporarily unavailable"}), Unavailable)


@each(CALLS)
def test_silence_ends_at_the_timeout(call, monkeypatch):
    for service in ("jira", "github"):
        monkeypatch.setattr(f"bot.integrations.{service}.api.TIMEOUT", 1)
    if isinstance(call.client, GitHub):
        call.client = GitHub(call.server.url, call.server.token, "acme/api")
    assert "Timeout" in str(call.meets("hang", Unconfirmed if call.name in WRITES else Unavailable))


@each(CALLS)
@pytest.mark.parametrize(("status", "advice"), [(401, "_TOKEN"), (422, "retry")])
def test_a_refusal_gives_the_reason_and_what_to_do(call, status, advice):
    reason, _, rest = str(call.meets(status, Failure)).partition("told to fail. ")
    assert str(status) in reason
    assert advice in rest


@each(CALLS)
@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_elsewhere_is_refused_and_not_followed(call, status):
    with JiraStandIn() as elsewhere:
        location = elsewhere.url.replace("127.0.0.1", "localhost") + "/moved"
        assert "redirected" in str(call.meets(Response(status, headers={"Location": location}), Failure))
        assert not elsewhere.requests


def test_a_next_link_to_another_server_is_not_followed(hub, github):
    hub.add_issue("acme/api", "Export")
    with JiraStandIn() as elsewhere:
        page = [{"user": {"login": "dana"}, "body": "Hello"}]
        hub.fail("comments", Response(200, page, {"Link": f'<{elsewhere.url}/more>; rel="next"'}))
        assert github.tracker({}).full_issue("acme/api#1").comments == ("dana: Hello",)
        assert not elsewhere.requests
    assert [request.query["page"] for request in hub.sent("comments")] == ["1", "2"]


@each(["jira issue", "jira add_link", "github about", "github open_pull"])
@pytest.mark.parametrize("fault", [400, 502, "drop_after"])
def test_no_token_is_in_an_error_a_log_or_a_url(call, fault, caplog):
    caplog.set_level(logging.DEBUG)
    secrets = [call.server.token]
    if isinstance(call.client, JiraTracker):
        secrets.append(base64.b64encode(f"{call.server.email}:{call.server.token}".encode()).decode())
    echo = Response(fault, {"message": f"Bad header: {' '.join(secrets)}"})
    error = call.meets(fault if fault == "drop_after" else echo, (Failure, Unconfirmed))
    urls = [f"{request.path} {request.query}" for request in call.server.requests]
    shown = "".join([*traceback.format_exception(error), caplog.text, *urls])
    assert not [secret for secret in secrets if secret in shown]


@pytest.mark.parametrize(
    "make",
    [
        lambda url, token: JiraTracker(JiraApi(url, None, token), "TASK"),
        lambda url, token: GitHub(url, token, "a/b"),
    ],
)
@pytest.mark.parametrize(
    ("url", "token", "setting"),
    [
        ("https://site.example", "dummy-secret\nmore", "_TOKEN"),
        ("https://site.example", "“dummy-secret”", "_TOKEN"),
        ("https://site.example", " ", "_TOKEN"),
        ("https://me:dummy-secret@site.example", "dummy", "_URL"),
        ("site.example", "dummy", "_URL"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(make, url, token, setting):
    with pytest.raises(Failure, match=setting) as refusal:
        make(url, token)
    assert "dummy-secret" not in str(refusal.value)


def test_netrc_is_not_used(site, jira, hub, github, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password dummy\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert jira.full_issue("TASK-1").key == "TASK-1"
    assert github.about().private


def test_the_slow_libraries_are_not_imported_until_they_are_needed():
    code = "import sys, bot.integrations.project; print({'jira', 'github'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"

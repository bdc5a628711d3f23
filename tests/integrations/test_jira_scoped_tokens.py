import pytest

from agents.base import Failure, Unavailable
from bot.guards import ledger_write
from bot.integrations.jira import api
from bot.integrations.jira.api import JiraApi
from bot.integrations.jira.tracker import JiraTracker
from tests.support.standins.jira import SCOPES, JiraStandIn


@pytest.fixture
def site():
    with JiraStandIn() as site:
        site.add_issue("TASK-1", "Export invoices")
        site.scopes = set(SCOPES)
        yield site


@pytest.fixture(params=["the site", "the gateway"])
def jira(request, site):
    """By what JIRA_URL names."""
    return JiraTracker(
        JiraApi(
            site.url if request.param == "the site" else site.gateway_url, site.email, site.token, site.origin
        ),
        "TASK",
    )


def test_a_scoped_token_reads_and_writes_and_links_lead_to_the_site(site, jira):
    assert jira.check() == "Countersign in TASK (Task)"
    assert jira.full_issue("TASK-1").url == f"{site.url}/browse/TASK-1"
    with ledger_write():
        jira.transition("TASK-1", "In Review")
    assert [issue.status for issue in site.issues.values()] == ["In Review"]
    assert len(site.sent("tenant")) <= 1
    assert not any(request.headers["Authorization"] for request in site.sent("tenant"))


def test_links_to_the_site_and_stored_ones_to_the_gateway_are_recognised(site, jira):
    assert (
        jira.key_in(f"{site.url}/browse/TASK-1")
        == jira.key_in(f"{site.gateway_url}/browse/TASK-1")
        == "TASK-1"
    )
    assert jira.key_in(f"{site.origin}/ex/jira/another-site/browse/TASK-1") is None


@pytest.mark.parametrize("scope", SCOPES)
def test_the_check_finds_each_missing_scope(site, jira, scope):
    site.scopes.remove(scope)
    with pytest.raises(Failure, match=f"scope does not match.*{scope}"):
        jira.check()


def test_an_unscoped_token_never_goes_to_the_gateway_even_after_an_outage(site):
    site.scopes = None
    jira = JiraTracker(JiraApi(site.url, site.email, site.token, site.origin), "TASK")
    site.fail("myself", 503)
    with pytest.raises(Unavailable):
        jira.full_issue("TASK-1")
    jira.full_issue("TASK-1")
    assert not [request for request in site.requests if "/ex/" in request.path]


def test_a_search_as_an_anonymous_visitor_is_not_taken_for_nothing_found(site):
    with pytest.raises(Failure, match="Check JIRA_TOKEN"):
        JiraTracker(JiraApi(site.url, site.email, site.token), "TASK").find("1-a")


@pytest.mark.parametrize(
    ("url", "gateway"),
    [("https://acme.atlassian.net", api.GATEWAY), ("https://acme.atlassian.net.example", None)],
)
def test_by_default_only_atlassians_own_sites_have_a_gateway(url, gateway):
    assert JiraApi(url, "bot@example.com", "dummy").gateway == gateway

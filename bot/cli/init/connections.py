"""The services that set-up can connect: what each needs, where to find it, and how it is checked."""

from collections.abc import Callable, Iterator
from functools import partial

from agents.base import Failure
from bot.cli import doctor
from bot.cli.init.connecting import Connection, Variable
from bot.integrations import listings, meetings
from bot.settings import MappedMeeting, Settings


def _bot_with_scopes(settings: Settings) -> str:
    who = doctor.check_bot_token(settings)
    doctor.check_scopes(settings)
    return who


def _reaches(what: str, listing: Callable[[Settings], Iterator[listings.Listed]], settings: Settings) -> str:
    if not (first := next(listing(settings), None)):
        raise Failure(f"The token is accepted, but reaches no {what}. Give it or its account access to some.")
    return f"reaches {what} such as {first.key}"


SLACK_BOT = Connection(
    "Slack bot token",
    "On the app's Install App page, install it to your workspace, and copy the token.",
    (Variable("slack_bot_token", "Bot User OAuth Token (xoxb-…)", "secret", prefix="xoxb-"),),
    _bot_with_scopes,
)
SLACK_SOCKET = Connection(
    "Slack app token",
    "Under Basic Information, App-Level Tokens, generate one with the scope connections:write.",
    (Variable("slack_app_token", "App-level token (xapp-…)", "secret", prefix="xapp-"),),
    doctor.check_app_token,
)
SLACK_HTTP = Connection(
    "Slack signing secret",
    "Copy it from Basic Information. Once the bot is running, verify its URL under Event Subscriptions.",
    (Variable("slack_signing_secret", "Signing Secret", "secret"),),
    doctor.check_signing_secret,
)

CLAUDE = {
    "anthropic": Connection(
        "Anthropic",
        "Make a key at https://console.anthropic.com/settings/keys. Checking it costs under a cent.",
        (
            Variable("anthropic_api_key", "API key", "secret"),
            Variable(
                "anthropic_workspace_id",
                "Workspace id, if the key spans several (Enter if not)",
                optional=True,
            ),
        ),
        doctor.check_claude,
        {"countersign_claude_provider": "anthropic"},
    ),
    "bedrock": Connection(
        "Amazon Bedrock",
        "Give a Bedrock API key, or none to use this machine's AWS credentials.",
        (
            Variable("aws_region", "Region, such as us-east-1"),
            Variable("aws_bearer_token_bedrock", "API key (Enter if none)", "secret", optional=True),
        ),
        doctor.check_claude,
        {"countersign_claude_provider": "bedrock"},
    ),
    "vertex": Connection(
        "Google Vertex AI",
        "Give a service account's JSON file, or none to use gcloud's login or this machine's account.",
        (
            Variable("anthropic_vertex_project_id", "Google Cloud project id"),
            Variable("cloud_ml_region", "Region"),
            Variable("google_application_credentials", "Credentials file (Enter if none)", "path", True),
        ),
        doctor.check_claude,
        {"countersign_claude_provider": "vertex"},
    ),
}

GITHUB = Connection(
    "GitHub",
    "Make a token at https://github.com/settings/tokens. A classic one needs the repo scope. A fine-grained "
    "one needs read and write on Contents, Issues and Pull requests, and read on Actions and Commit "
    "statuses.",
    (
        Variable("github_api_url", "API address (change it only for Enterprise Server)"),
        Variable("github_token", "Token", "secret"),
    ),
    partial(_reaches, "repositories", listings.github_repositories),
)
JIRA = Connection(
    "Jira",
    "For Cloud, make a token at https://id.atlassian.com/manage-profile/security/api-tokens. For Data "
    "Center, make a personal access token in your profile. Its account needs Create Issues, Edit Issues, "
    "Link Issues, Add Comments and Browse Users.",
    (
        Variable("jira_url", "Site, such as https://acme.atlassian.net"),
        Variable("jira_email", "The account's email address (Enter for Data Center)", optional=True),
        Variable("jira_token", "Token", "secret"),
    ),
    partial(_reaches, "projects", listings.jira_projects),
)
LINEAR = Connection(
    "Linear",
    "Under Settings, Security & access, make a personal API key with Read and Write. Issues are filed under "
    "its account's name.",
    (Variable("linear_api_key", "API key", "secret"),),
    partial(_reaches, "teams", listings.linear_teams),
)


def for_meeting(meeting: MappedMeeting) -> Connection:
    """Return the connection to a meeting's service. It works even if the meeting's id is wrong."""

    def check(settings: Settings) -> str:
        meetings.source_for(settings, meeting).check_sign_in()
        return "signed in"

    if meeting.room.service == "Zoom":
        variables = (
            Variable("zoom_account_id", "Account ID"),
            Variable("zoom_client_id", "Client ID"),
            Variable("zoom_client_secret", "Client Secret", "secret"),
        )
        return Connection("Zoom", meetings.ZOOM_SETUP, variables, check)
    credentials = Variable("google_meet_credentials", "Credentials file", "path")
    return Connection("Google Meet", meetings.MEET_SETUP, (credentials,), check)


def for_slack_events(settings: Settings, url: str | None) -> Connection:
    uses_http = url or (settings.slack_signing_secret and not settings.slack_app_token)
    return SLACK_HTTP if uses_http else SLACK_SOCKET


def of_projects(settings: Settings) -> list[Connection]:
    """Return the connections that countersign.toml needs."""
    projects = settings.config.projects.values()
    needed = [
        (GITHUB, any(project.hosted_repositories for project in projects)),
        (JIRA, any(project.jira for project in projects)),
        (LINEAR, any(project.linear for project in projects)),
    ]
    one_each = {meeting.room.service: meeting for meeting in settings.config.meetings}
    return [*(one for one, is_needed in needed if is_needed), *map(for_meeting, one_each.values())]


def replaceable(settings: Settings) -> list[Connection]:
    """Return those that are needed or set. A token may be set and unused because it reaches too little."""
    return [*of_projects(settings), *(one for one in (GITHUB, JIRA, LINEAR) if one.is_set(settings))]

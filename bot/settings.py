"""Reads the settings: secrets from the environment or `.env`, and the rest from `countersign.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from agents.base import Capabilities, Tier
from agents.interfaces.environment import Service, Variables
from agents.model import DEFAULT_MODELS, Access, has_price
from agents.text.meeting_links import Room, room_in

CONFIG_FILE = Path("countersign.toml")
ENV_FILE = Path(".env")
MCP_PATH = "/mcp"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


class BadSettings(Exception):
    """A setting is wrong. The message says which, and how, in one line."""


def _slack_id(initials: str, where: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(f"[{initials}][A-Z0-9]+", value):
            raise ValueError(f"{value!r} is not a Slack id; copy it from {where}")
        return value

    return AfterValidator(check)


MemberId = Annotated[str, _slack_id("UW", "the profile's Copy member ID")]
# Ids, because anyone can give a channel a name that another has just given up.
ChannelId = Annotated[str, _slack_id("CG", "the foot of the channel's About tab")]


def _host(host: str) -> str:
    if not re.fullmatch(r"([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+])(:\d{1,5})?", host.lower()):
        raise ValueError(f'{host!r} is not a host; write it as "github.com" or "mirror.internal:8080"')
    return host.lower()


def _room(pasted: str) -> str:
    """Return the id alone. The error omits what was pasted, as a link may hold a passcode."""
    if not (room := room_in(pasted)):
        raise ValueError(
            'give a Zoom meeting id ("812 3456 7890"), a Meet code ("abc-defg-hij"), or a join link with one'
        )
    return room.id


def _priced(model: str) -> str:
    if not has_price(model):
        raise ValueError(f"no price is known for {model!r}, so no budget could be kept")
    return model


def _mcp_url(url: str) -> str:
    """Allow plain HTTP only on this machine, since every request carries a token."""
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", url) or not (
        url.startswith("https") or urlsplit(url).hostname in LOOPBACK
    ):
        raise ValueError("give an address like https://bot.example.com/mcp, or http://127.0.0.1:3000/mcp")
    address = urlsplit(url)
    return address._replace(path=address.path.rstrip("/").removesuffix(MCP_PATH) + MCP_PATH).geturl()


def database_url(url: str, given_as: str = "DATABASE_URL") -> str:
    if on_server := re.fullmatch(r"postgres(?:ql)?(?:\+psycopg)?://([^/]*/[^/?]+.*)", url):
        # Either would be taken for part of the host, and so be printed.
        if re.match(r"[^:/]*:[^@]*@[^?]*@", on_server[1]):
            raise BadSettings(f"{given_as} has an @ in its password. Write it as %40.")
        if not re.match(r"([^:/]*(:[^@]*)?@)?(\[[^/]*]|[^:/]*)(:\d+)?/", on_server[1]):
            raise BadSettings(f"{given_as} has a port that is not a number.")
        return f"postgresql://{on_server[1]}"
    if not url.startswith("sqlite:///") or url.endswith(("///", ":memory:")):
        raise BadSettings(
            f"{given_as} must name an SQLite file or a PostgreSQL database, as in "
            "sqlite:////var/lib/countersign/bot.db or postgresql://user:password@host/countersign."
        )
    return url


class _Table(BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    """A table of `countersign.toml`. Its fields' docstrings are printed in docs/reference.md."""


class Source(_Table, frozen=True):
    """One of a project's repositories."""

    github: str | None = Field(None, pattern=r"^[\w-]+/[\w.-]+$")
    """A repository on GitHub, as owner/name. Give either this or `path`."""
    path: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] | None = None
    """A git repository on the bot's machine, which gets branches but no pull requests."""
    setup: tuple[str, ...] | None = None
    """The commands that install its dependencies, in place of the language's usual ones."""
    setup_hosts: tuple[Annotated[str, AfterValidator(_host)], ...] = ()
    """Hosts that set-up may reach besides the package indexes, such as "mirror.internal:8080"."""
    checks: tuple[str, ...] | None = None
    """The commands that test it. Each counts as a test unless it only runs a linter."""
    services: tuple[Service, ...] | None = None
    """Servers for its commands: "postgresql", "redis". Without it, those of its CI or compose file."""
    env: Variables = {}
    """Environment variables for its set-up and commands. Models can read them, so give no secrets."""
    submodules: bool = True
    """Whether its checkouts have its submodules, which must be on its own host or among `setup_hosts`."""
    triage_red_ci: bool = False
    """Whether failed CI on the default branch drafts a bug. It needs `github`."""
    meeting_text_in_public: bool = False
    """Whether meeting text may be sent to it although it is public."""
    review_pull_requests: bool = False
    """Whether to review its pull requests. It needs `github`."""
    prompts: str | None = Field(None, pattern=r"^\.?\w[\w.-]*(/\w[\w.-]*)*$")
    """A folder of prompt overrides on its default branch."""
    requirement_documents: tuple[str, ...] = ()
    """Its files or folders of requirements, such as "docs/prd/*.md". `**/` stands for any folders."""

    @property
    def hosted_as(self) -> str | None:
        """Its owner/name on the service that hosts it. None for a local folder."""
        return self.github

    @model_validator(mode="after")
    def _one_home(self) -> Self:
        if bool(self.github) == bool(self.path):
            raise ValueError('give either github = "owner/name" or path = "/folder"')
        for option in ("triage_red_ci", "review_pull_requests"):
            if getattr(self, option) and not self.hosted_as:
                raise ValueError(f"{option} needs a repository on GitHub")
        return self


class Project(_Table, frozen=True):
    channels: tuple[ChannelId, ...] = Field(min_length=1)
    """The ids of its channels. A channel is in one project at most."""
    share_private: tuple[str, ...] = ()
    """The ids of private channels whose approved records it may see, file and publish."""
    approvers: tuple[MemberId, ...] = ()
    """The member ids of those who may approve. Without it, a channel's full members may."""
    glossary: dict[str, str] = {}
    """Terms and their meanings. They are context for the agents, and never evidence."""
    repositories: dict[Annotated[str, Field(pattern=r"^[\w.-]+$")], Source] = {}
    jira: str | None = Field(None, pattern=r"^[A-Z][A-Z0-9_]+$")
    """The key of the Jira project that gets its tickets, and the only one that `/ship` may name."""
    jira_transition: str | None = None
    """The status that a ticket takes when its `/ship` opens a pull request."""
    linear: str | None = Field(None, pattern=r"^[A-Z][A-Z0-9]+$")
    """The key of the Linear team that gets its tickets, in place of `jira`."""
    linear_status: str | None = None
    """The status that a ticket in Linear takes when its `/ship` opens a pull request."""
    accounts: dict[MemberId, str] = {}
    """Slack member ids, each with its account in the tracker."""
    github_logins: dict[MemberId, str] = {}
    """Slack member ids, each with its GitHub login, for those whose full names differ there."""
    publish_to: str | None = None
    """The name of the repository that gets its records. Without it, they go to the data folder."""
    records_folder: str = Field("docs/records", pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")
    """Where the records go in that repository."""
    prompts: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] | None = None
    """A folder of prompt overrides on the bot's machine. Give `prompts` here or on one repository."""

    @property
    def tracker_key(self) -> str | None:
        """What the keys of its issues begin with, if it has a tracker apart from its repositories."""
        return self.jira or self.linear

    @property
    def tracker_service(self) -> str:
        """What messages call that tracker."""
        return "Linear" if self.linear else "Jira"

    @property
    def hosted_repositories(self) -> list[str]:
        """The owner/name of each repository that is not a local folder."""
        return list(dict.fromkeys(filter(None, (one.hosted_as for one in self.repositories.values()))))

    @property
    def logins(self) -> dict[str, str]:
        """Each Slack user's login where the repositories are hosted, as far as it is configured."""
        return ({} if self.tracker_key else self.accounts) | self.github_logins

    def repository_hosted_as(self, home: str) -> str | None:
        """Return the project's own name for the repository with this owner/name, in any letter case."""
        hosted = ((name, one.hosted_as) for name, one in self.repositories.items() if one.hosted_as)
        return next((name for name, there in hosted if there.lower() == home.lower()), None)

    @property
    def has(self) -> Capabilities:
        tracker = bool(self.tracker_key or self.hosted_repositories)
        return Capabilities(repository=bool(self.repositories), tracker=tracker)

    def withholds_if_private(self, channel: str) -> bool:
        """Return whether the channel's records could go elsewhere, and `share_private` does not name it."""
        has_elsewhere = len(self.channels) > 1 or self.repositories or self.tracker_key
        return bool(has_elsewhere) and channel not in self.share_private

    @model_validator(mode="after")
    def _one_tracker(self) -> Self:
        if self.jira and self.linear:
            raise ValueError("give either jira or linear")
        return self

    @model_validator(mode="after")
    def _one_folder_of_prompts(self) -> Self:
        if bool(self.prompts) + sum(bool(source.prompts) for source in self.repositories.values()) > 1:
            raise ValueError("give prompts once: on the project, or on one of its repositories")
        return self

    @model_validator(mode="after")
    def _shares_its_own(self) -> Self:
        if others := [channel for channel in self.share_private if channel not in self.channels]:
            raise ValueError(f"share_private must name ids from its channels, and {others[0]!r} is not one")
        return self

    @model_validator(mode="after")
    def _publishes_to_its_own(self) -> Self:
        if self.publish_to and self.publish_to not in self.repositories:
            raise ValueError(
                f"publish_to must name one of its repositories, and {self.publish_to!r} does not"
            )
        return self


class MappedMeeting(_Table, frozen=True):
    """A Zoom or Google Meet meeting, single or recurring, whose transcripts arrive by themselves."""

    id: Annotated[str, BeforeValidator(str), AfterValidator(_room)]
    """Its Zoom meeting id, Meet code or join link. Every meeting held under it is fetched."""
    channel: ChannelId
    """The id of the channel that gets it."""
    title: str | None = None
    """What to call it, in place of its title in Zoom or Google Drive."""
    organizer: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+$")
    """For Meet with a service account: the email address of its organizer, as whom it is read."""
    personal_room: bool = False
    """Whether to fetch it although it is a Zoom Personal Meeting ID, with all its owner's calls there."""

    @property
    def room(self) -> Room:
        room = room_in(self.id)
        assert room
        return room


class Budgets(_Table, frozen=True):
    run_usd: float = Field(5, gt=0)
    """The most that one run spends before it waits for Continue."""
    day_usd: float = Field(50, gt=0)
    """The most that all runs together spend in a day, from midnight UTC."""
    questions: int = Field(100, gt=0)
    """The most questions and requests from one person in 24 hours."""
    guest_questions: int = Field(10, ge=0)
    """The same for a guest, or someone from another organisation. With 0, they can't ask."""


class Limits(_Table, frozen=True):
    turns: int = Field(60, gt=0)
    """The model turns in one step of an agent with tools."""
    minutes: float = Field(30, gt=0)
    """The time for such a step."""
    repeats: int = Field(4, gt=1)
    """How often one tool call may get the same result. At least 2."""
    command_seconds: float = Field(600, gt=0)
    """The time for one command in the sandbox."""
    memory_mb: int = Field(4096, ge=256)
    """The memory for one command in the sandbox. At least 256."""


class SandboxConfig(_Table, frozen=True):
    backend: Literal["auto", "bubblewrap", "podman", "docker"] = "auto"
    """bubblewrap, podman or docker. With auto, the first that passes its self-test is used."""
    image: str = Field("countersign-sandbox", pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:/@-]*$")
    """The image for Podman or Docker."""
    toolchains: tuple[Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())], ...] = ()
    """Folders outside /usr, such as "/opt/gradle", that commands may read. The `bin` of each is on PATH."""


class Config(_Table, frozen=True):
    projects: dict[str, Project] = {}
    meetings: tuple[MappedMeeting, ...] = ()
    models: dict[Tier, Annotated[str, AfterValidator(_priced)]] = {}
    """The Claude model for each tier: `models.deep`, `models.standard` and `models.quick`.
    On Bedrock, a plain name gets the region's profile: us, eu or else global. Or give a full id."""
    budgets: Budgets = Budgets()
    limits: Limits = Limits()
    sandbox: SandboxConfig = SandboxConfig()
    slots: int = Field(48, gt=0)
    """The steps that each worker runs at once, besides those of `/ship`."""
    poll_seconds: float = Field(60, gt=0)
    """The time between polls."""
    similarity_model: str = Field("Xenova/all-MiniLM-L6-v2", min_length=1)
    """The local embedding model that finds similar records."""

    @model_validator(mode="after")
    def _one_project_per_channel(self) -> Self:
        channels = [channel for project in self.projects.values() for channel in set(project.channels)]
        if twice := [channel for channel in channels if channels.count(channel) > 1]:
            raise ValueError(f"channel {twice[0]} is in two projects")
        return self

    @model_validator(mode="after")
    def _one_channel_per_meeting(self) -> Self:
        rooms = [meeting.room for meeting in self.meetings]
        if twice := [room for room in rooms if rooms.count(room) > 1]:
            raise ValueError(f"{twice[0]} is in meetings twice")
        return self


class _Variables(Access, frozen=True, use_attribute_docstrings=True):
    """The environment variables that Settings takes over as they are."""

    slack_bot_token: SecretStr | None = None
    """The bot's token, xoxb-…"""
    slack_app_token: SecretStr | None = None
    """An app-level token, xapp-…, for Socket Mode."""
    slack_signing_secret: SecretStr | None = None
    """For HTTP mode, which is used when there is no app token."""
    slack_api_url: str = "https://slack.com/api/"
    """Where Slack's Web API is."""
    slack_updates_per_minute: int = Field(50, ge=10)
    """How often Slack lets the app update messages. The last fifth is kept for clicks."""
    github_token: SecretStr | None = None
    """For repositories on GitHub. Classic: the repo scope, and workflow to let /ship edit workflows.
    Fine-grained: read and write on Contents, Issues and Pull requests, read on Actions and Commit statuses,
    and optionally write on Workflows."""
    github_api_url: str = "https://api.github.com"
    """Where GitHub's API is."""
    github_webhook_secret: SecretStr | None = None
    """Lets a signed GitHub webhook start a poll."""
    jira_url: str | None = None
    """The Jira site, as people open it."""
    jira_email: str | None = None
    """For Jira Cloud. Without it, the token is a Data Center personal access token."""
    jira_token: SecretStr | None = None
    """The Jira token. A scoped one needs read:jira-work, write:jira-work and read:jira-user."""
    jira_gateway_url: str | None = None
    """Where a scoped token is used. For a site on atlassian.net it is https://api.atlassian.com."""
    jira_webhook_secret: SecretStr | None = None
    """Lets a signed Jira webhook start a poll."""
    linear_api_key: SecretStr | None = None
    """A personal API key for Linear, lin_api_…, with the Read and Write permissions."""
    linear_api_url: str = "https://api.linear.app/graphql"
    """Where Linear's API is."""
    linear_webhook_secret: SecretStr | None = None
    """Lets a signed Linear webhook start a poll."""
    zoom_account_id: str | None = None
    """For meetings in Zoom: the Account ID of a Server-to-Server OAuth app."""
    zoom_client_id: str | None = None
    """That app's Client ID."""
    zoom_client_secret: SecretStr | None = None
    """That app's Client Secret."""
    zoom_api_url: str = "https://api.zoom.us/v2"
    """Where Zoom's API is."""
    zoom_token_url: str = "https://zoom.us/oauth/token"
    """Where Zoom gives out tokens."""
    google_meet_credentials: Path | None = None
    """For meetings in Google Meet: the JSON file of a service account with domain-wide delegation, or of one
    signed-in user."""
    google_meet_api_url: str = "https://meet.googleapis.com/v2"
    """Where Meet's API is."""
    google_drive_api_url: str = "https://www.googleapis.com/drive/v3"
    """Where Drive's API is. Only a transcript's name is read there, for the meeting's title."""
    google_token_url: str = "https://oauth2.googleapis.com/token"
    """Where Google gives out tokens."""
    meetings_webhook_secret: SecretStr | None = None
    """Lets a signed webhook send a transcript to any channel in countersign.toml."""
    results_webhook_secret: SecretStr | None = None
    """Lets a signed webhook attach experiments' results to open decisions."""
    database_url: str | None = Field(None, repr=False)
    """For `serve`: PostgreSQL, which several workers can share, or an SQLite file other than bot.db."""
    countersign_mcp_url: Annotated[str, AfterValidator(_mcp_url)] | None = None
    """Turns on `/mcp` and `/countersign token`. The address for coding agents: https://bot.example.com/mcp."""
    countersign_owner_messages: Annotated[
        Literal["working-hours", "at-once", "off"], BeforeValidator(str.lower)
    ] = "working-hours"
    """When people get direct messages about their actions: working-hours, at-once or off."""
    countersign_log_format: Annotated[Literal["auto", "json", "text"], BeforeValidator(str.lower)] = "auto"
    """For `serve`: json or text. By default, text on a terminal and JSON elsewhere."""
    countersign_log_level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)
    ] = "info"
    """For `serve`: debug, info, warning or error."""


class Environment(BaseSettings, _Variables):
    model_config = SettingsConfigDict(
        frozen=True,
        use_attribute_docstrings=True,
        env_ignore_empty=True,
        env_file_encoding="utf-8-sig",
        extra="ignore",
    )

    countersign_home: Path = Path("~/.countersign")
    """The data folder."""


class Settings(_Variables, frozen=True):
    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
    # With no defaults here, nothing reaches Slack or Anthropic unless it is told where they are.
    slack_api_url: Annotated[str, AfterValidator(lambda url: url.rstrip("/") + "/")]
    anthropic_base_url: str
    config: Config = Config()

    @classmethod
    def load(cls) -> Self:
        try:
            environment = dict(Environment(_env_file=ENV_FILE))
        except UnicodeDecodeError:
            raise BadSettings(".env is not UTF-8. Save it as UTF-8.") from None
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ")
            raise BadSettings(f"{str(first['loc'][0]).upper()}: {cause}.") from None
        return cls(home=environment.pop("countersign_home"), config=_config(), **environment)

    @property
    def models(self) -> dict[Tier, str]:
        chosen = {**DEFAULT_MODELS, **self.config.models}
        return {tier: self.model_id(model) for tier, model in chosen.items()}

    @property
    def bot_database(self) -> str:
        return database_url(self.database_url or f"sqlite:///{self.home / 'bot.db'}")

    @property
    def secrets(self) -> list[str]:
        """The tokens and passwords, for the log to hide."""
        url = self.database_url or ""
        passwords = re.findall(r"://[^:/]*:(.*)@", url) + parse_qs(url.partition("?")[2]).get("password", [])
        given = [value.get_secret_value().strip() for _, value in self if isinstance(value, SecretStr)]
        return [*given, *passwords, *map(unquote, passwords)]

    def project(self, channel: str) -> Project:
        """Return a channel's project. A channel that no project names is a project of its own."""
        named = (project for project in self.config.projects.values() if channel in project.channels)
        return next(named, None) or Project.model_construct(channels=(channel,))


def _config() -> Config:
    if not CONFIG_FILE.exists():
        return Config()
    try:
        return Config.model_validate(tomllib.loads(CONFIG_FILE.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise BadSettings(f"{CONFIG_FILE} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadSettings(f"{CONFIG_FILE} is not valid TOML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if part != "[key]")
        cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
        parts = (str(CONFIG_FILE), key, cause.removeprefix("Value error, "))
        raise BadSettings(": ".join(filter(None, parts))) from None

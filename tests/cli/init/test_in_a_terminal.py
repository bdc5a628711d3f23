"""`countersign init` on a real pseudo-terminal, against the stand-ins."""

import datetime as dt
import json
import subprocess
import tomllib
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from dotenv import dotenv_values

from bot.app import manifest
from tests.support.command import CLOSED, SCRIPT, countersign, environment
from tests.support.standins.clouds import Bedrock, Vertex
from tests.support.standins.meet import Meet
from tests.support.standins.zoom import Zoom
from tests.support.terminal import CLEAR, CTRL_C, TAB, Terminal

ROOT = str(Path(__file__).parents[3])
KEY = "sk-ant-dummy"
ZOOM_ID, MEET_CODE = "81234567890", "abc-defg-hij"


@pytest.fixture
def init(tmp_path, slack, claude):
    def init(*arguments, **variables):
        addresses = {"SLACK_API_URL": slack.server.api_url, "ANTHROPIC_BASE_URL": claude.url}
        variables = addresses | {"LINEAR_API_URL": CLOSED, "PYTHONPATH": ROOT} | variables
        started.append(Terminal([SCRIPT, "init", *arguments], tmp_path, environment(tmp_path, **variables)))
        return started[-1]

    started = []
    yield init
    for terminal in started:
        print(terminal.screen)  # Shown by pytest -s.
        terminal.close()


@pytest.fixture
def env(tmp_path):
    return tmp_path / ".env"


@pytest.fixture
def toml(tmp_path):
    return tmp_path / "countersign.toml"


@pytest.fixture
def tokens(slack):
    return {"SLACK_BOT_TOKEN": slack.workspace.bot_token, "SLACK_APP_TOKEN": slack.workspace.app_token}


@pytest.fixture
def installed(env, toml, slack, tokens):
    """Files written by hand, as a person who followed the first release's manual has them."""
    lines = (f"{name}={value}\n" for name, value in (tokens | {"ANTHROPIC_API_KEY": KEY}).items())
    env.write_text(f"# Ours\nPOSTGRES_PASSWORD=abc\n{''.join(lines)}JIRA_TOKEN=\n")
    toml.write_text(f'# Ours\n[projects.atlas]\nchannels = ["{slack.channel.id}"]  # product\n')


def addresses_of(stand_in):
    return {name.upper(): value for name, value in stand_in.variables.items() if name.endswith("_url")}


def test_with_no_terminal_it_says_so_and_writes_nothing(tmp_path):
    done = countersign(tmp_path, "init", PYTHONPATH=ROOT)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "needs a terminal" in done.stderr


def test_wrong_tokens_are_asked_for_again_and_ctrl_c_keeps_the_right_ones(init, slack, claude, env, tokens):
    bot, app = tokens.values()
    subprocess.run(["git", "init", "-q", env.parent], check=True)
    terminal = init("--without", "/ship")
    terminal.answer("Add it to .gitignore?")
    for wrong, cause in [
        (app, "another kind of token"),
        ("xoxb-a b", "has a space"),
        ("xoxb-x", "invalid_auth"),
    ]:
        terminal.answer("Bot User OAuth Token (xoxb-…):", wrong)
        terminal.shows(cause)
        terminal.choose("What now?", "Enter it again")
    assert len(slack.calls("auth.test")) == 1 and not env.exists()

    slack.workspace.scopes.discard("files:read")
    terminal.answer("Bot User OAuth Token (xoxb-…):", f" {bot} ")
    terminal.shows("Add files:read")
    slack.workspace.scopes.add("files:read")
    terminal.choose("What now?", "Check again")
    terminal.answer("App-level token (xapp-…):", app)
    terminal.choose("How do you reach Claude?", "Anthropic")
    terminal.answer("API key:", bot)
    terminal.answer("Workspace id")
    terminal.shows("a token that you gave for something else")
    terminal.shows("What now?")
    terminal.type(CTRL_C)

    assert terminal.ended() == 130 and "Traceback" not in terminal.output
    assert (dotenv_values(env), env.stat().st_mode & 0o777, claude.requests) == (tokens, 0o600, [])
    assert bot not in terminal.output and app not in terminal.output
    assert (env.parent / ".gitignore").read_text() == ".env\n"
    link = next(word for word in terminal.output.split() if "new_app=1" in word)
    assert json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0]) == manifest(without=["/ship"])


@pytest.mark.long
def test_from_nothing_to_a_first_recap(init, slack, process, hub, site, toml, tokens):
    workspace = slack.workspace
    for n in range(450):
        workspace.add_channel(f"team-{n}", bot=False)
    launch = workspace.add_channel("zz-launch", members=[slack.ana], bot=False)
    board = workspace.add_channel("board", private=True, members=[slack.ana])
    hub.repos |= {f"acme/a{n}": replace(hub.repos["acme/api"], name=f"acme/a{n}") for n in range(250)}
    workspace.fail("users.list", 429)

    terminal = init(GITHUB_API_URL=hub.url)
    terminal.answer("(xoxb-…):", workspace.bot_token)
    terminal.answer("(xapp-…):", workspace.app_token)
    terminal.choose("How do you reach Claude?", "Anthropic")
    terminal.answer("API key:", KEY)
    terminal.answer("Workspace id")
    terminal.answer("Channel:", "laun")
    terminal.shows("Pick one from the list")
    terminal.answer("Channel: laun", CLEAR + "zz-launch")
    terminal.answer("Another channel", "#Board")
    terminal.answer("Another channel")
    terminal.answer("Project name: zz-launch", CLEAR + "atlas")
    terminal.answer("Check now?")
    terminal.shows("The bot is not in #zz-launch.")
    slack.ana.invite_bot(launch)
    terminal.answer("Check now?")
    terminal.answer("Share them with the project?")
    terminal.answer("Name approvers instead?", "y")
    terminal.shows("Bo Lind")
    assert "Gil Guest" not in terminal.screen
    terminal.type("ruiz")
    terminal.hides("Bo Lind")
    terminal.shows("Ana Ruiz")
    terminal.answer("Approver: ruiz", TAB)
    terminal.answer("Another approver")
    terminal.answer("Add GitHub repositories", "y")
    terminal.answer("Token:", hub.token)
    terminal.answer("Repository:", "acme/api")
    terminal.answer("Another repository")
    terminal.choose("Where do approved tickets go?", "Jira")
    terminal.answer("Site, such as", site.url.removeprefix("http://"))
    terminal.answer("email address", site.email)
    terminal.answer("Token:", site.token)
    terminal.choose("What now?", "Enter it again")
    terminal.answer("Site, such as", CLEAR + site.url)
    terminal.answer("email address")
    terminal.answer("Token:")
    terminal.answer("Jira project:", "task")
    terminal.answer("join link")
    terminal.choose("What next?", "Finish")
    assert terminal.ended() == 0
    terminal.shows("ok Jira of atlas")
    terminal.shows("countersign serve")

    assert tomllib.loads(toml.read_text())["projects"] == {
        "atlas": {
            "channels": [launch.id, board.id],
            "approvers": [slack.ana.id],
            "repositories": {"api": {"github": "acme/api"}},
            "jira": "TASK",
        }
    }
    assert not any(secret in terminal.output for secret in (*tokens.values(), KEY, hub.token, site.token))
    process.variables = {name: value for name, value in process.variables.items() if name not in tokens}
    process.variables["GITHUB_API_URL"] = hub.url
    process.restart(SCRIPT, "serve", "--port", "0")
    recap = slack.meeting(channel=launch).recap.words
    assert "Decided" in recap and "offline" not in recap.lower()


@pytest.mark.long
@pytest.mark.usefixtures("installed")
def test_run_again_it_asks_for_no_working_token_and_adds_a_project(init, slack, linear, env, toml):
    design, before = slack.workspace.add_channel("design", private=True), (env.read_text(), toml.read_text())
    terminal = init(LINEAR_API_URL=linear.url)
    terminal.choose("What next?", "Add a project")
    terminal.shows("#design")
    assert "#product" not in terminal.screen and "new_app" not in terminal.output
    terminal.answer("Channel:", TAB)
    terminal.answer("Project name:", CLEAR + "atlas")
    terminal.shows("no other project has")
    terminal.answer("Project name:", CLEAR + "atlas2")
    terminal.answer("Share them with the project?", "y")
    terminal.answer("Name approvers instead?")
    terminal.answer("Add GitHub repositories")
    terminal.choose("Where do approved tickets go?", "Linear")
    terminal.answer("API key:", linear.token)
    terminal.answer("Linear team:", "ENG")
    terminal.answer("join link")
    terminal.choose("What next?", "Finish")
    assert terminal.ended() == 0
    assert env.read_text() == f"{before[0]}LINEAR_API_KEY={linear.token}\n"
    ids = f'["{design.id}"]'
    added = f'[projects.atlas2]\nchannels = {ids}\nshare_private = {ids}\nlinear = "ENG"\n'
    assert toml.read_text() == f"{before[1]}\n{added}"


@pytest.mark.long
@pytest.mark.usefixtures("installed")
def test_a_token_that_fails_is_replaced_only_when_asked(init, slack, env, toml):
    before = (env.read_text(), toml.read_text())
    slack.workspace.revoke_token()
    terminal = init(SLACK_APP_TOKEN="xapp-stale")
    terminal.shows("token_revoked")
    terminal.choose("What now?", "Skip it")
    terminal.choose("What now?", "Enter it again")
    terminal.shows("SLACK_APP_TOKEN is set in your shell")
    terminal.choose("What now?", "Skip it")
    assert terminal.ended() == 1
    assert (env.read_text(), toml.read_text()) == before and "countersign serve" not in terminal.screen


@pytest.mark.long
@pytest.mark.usefixtures("installed")
def test_a_token_that_no_project_uses_yet_can_be_replaced(init, hub, env):
    env.write_text(f"{env.read_text()}GITHUB_TOKEN=of-other-repositories\n")
    terminal = init(GITHUB_API_URL=hub.url)
    terminal.choose("What next?", "Replace a token")
    terminal.choose("Which?", "GitHub")
    terminal.answer("Token:", hub.token)
    terminal.shows("What next?")
    assert dotenv_values(env)["GITHUB_TOKEN"] == hub.token


@pytest.mark.long
def test_a_tracked_file_gets_no_token(init, env):
    env.touch()
    for command in (["init", "-q"], ["add", "-f", ".env"]):
        subprocess.run(["git", *command], cwd=env.parent, check=True)
    terminal = init()
    assert terminal.ended() == 1 and "git rm --cached .env" in terminal.screen


@pytest.mark.long
def test_http_mode_takes_the_signing_secret_and_needs_no_key_or_project(init, slack, env, toml):
    terminal = init("--url", "https://bot.example.com")
    terminal.answer("(xoxb-…):", slack.workspace.bot_token)
    terminal.answer("Signing Secret:", slack.workspace.signing_secret)
    terminal.choose("How do you reach Claude?", "Not now")
    terminal.answer("Channel:")
    terminal.answer("Look again?")
    terminal.choose("What next?", "Finish")
    assert terminal.ended() == 0 and not toml.exists()
    assert list(dotenv_values(env)) == ["SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET"]


@pytest.mark.long
@pytest.mark.usefixtures("installed")
def test_meetings_are_mapped_to_channels_and_a_mistyped_id_costs_no_credentials(init, slack, env, toml):
    design, start = slack.workspace.add_channel("design"), dt.datetime.now(dt.UTC) - dt.timedelta(hours=3)
    with Zoom() as zoom, Meet(service_account=True) as meet:
        zoom.hold(ZOOM_ID, "Weekly sync", start)
        meet.hold(MEET_CODE, "Design review", start)
        terminal = init(**addresses_of(zoom), **addresses_of(meet))
        terminal.choose("What next?", "Add to atlas")
        terminal.answer("Add channels?", "y")
        terminal.answer("Channel:", "design")
        terminal.answer("Name approvers instead?")
        terminal.answer("Add GitHub repositories")
        terminal.choose("Where do approved tickets go?", "Nowhere")
        terminal.answer("join link", "81234567809")
        terminal.answer("Channel for its transcripts", "product")
        terminal.answer("Account ID:", zoom.account)
        terminal.answer("Client ID:", zoom.client)
        terminal.answer("Client Secret:", "wrong")
        terminal.choose("What now?", "Enter it again")
        terminal.answer(f"Account ID: {zoom.account}")
        terminal.answer(f"Client ID: {zoom.client}")
        terminal.answer("Client Secret:", zoom.secret)
        terminal.shows("has no meeting 81234567809")
        terminal.choose("What now?", "Give another id")
        terminal.answer("join link", f"https://acme.zoom.us/j/{ZOOM_ID}?pwd=passcode")
        terminal.answer("Channel for its transcripts", "product")
        terminal.shows("Weekly sync")
        terminal.answer("join link", "812 3456 7890")
        terminal.shows("already goes to a channel")
        terminal.answer("join link", MEET_CODE)
        terminal.answer("Channel for its transcripts", "design")
        terminal.answer("organizer's email address", meet.organizer)
        terminal.answer("Credentials file:", str(meet.credentials))
        terminal.answer("join link")
        terminal.choose("What next?", "Finish")
        assert terminal.ended() == 0
    assert dotenv_values(env)["ZOOM_CLIENT_SECRET"] == zoom.secret
    assert tomllib.loads(toml.read_text())["meetings"] == [
        {"id": ZOOM_ID, "channel": slack.channel.id},
        {"id": MEET_CODE, "channel": design.id, "organizer": meet.organizer},
    ]


@pytest.mark.long
@pytest.mark.usefixtures("installed")
def test_claude_can_be_moved_to_a_cloud(init, claude, env, tmp_path):
    with Bedrock(claude) as bedrock, Vertex(claude, tmp_path) as vertex:
        terminal = init(**addresses_of(bedrock), **addresses_of(vertex))
        terminal.choose("What next?", "Replace a token")
        terminal.choose("Which?", "Claude")
        terminal.choose("How do you reach Claude?", "Amazon Bedrock")
        terminal.answer("Region", bedrock.region)
        terminal.answer("API key (Enter if none):", bedrock.api_key)
        terminal.choose("What next?", "Replace a token")
        assert dotenv_values(env)["COUNTERSIGN_CLAUDE_PROVIDER"] == "bedrock" and bedrock.requests

        terminal.choose("Which?", "Claude")
        terminal.choose("How do you reach Claude?", "Google Vertex AI")
        terminal.answer("project id:", vertex.project)
        terminal.answer("Region: global")
        terminal.answer(
            "Credentials file", f"~/{Path(vertex.variables['google_application_credentials']).name}"
        )
        terminal.choose("What next?", "Finish")
        assert terminal.ended() == 0
        given = {name.upper(): value for name, value in vertex.variables.items()}
    assert given.items() <= (dotenv_values(env) | addresses_of(vertex)).items()

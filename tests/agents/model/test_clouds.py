"""The SDK's own Bedrock and Vertex clients. Each test names its credentials, so none are searched for."""

import json
import sys

import pytest
from botocore import exceptions as aws

from agents.base import Failure, Unavailable
from agents.model.errors import TooLong
from bot.integrations.claude import claude_for
from bot.settings import BadSettings, Config, Settings
from evals.messages_api import HttpError
from tests.agents.model.client import BAD, GOOD, SAID, Client, in_turn
from tests.agents.model.tool_loop import FINISH, ToolLoop, read
from tests.support.standins.clouds import Bedrock, Vertex, frame
from tests.support.standins.loopback import Response

SIGNED = {
    "aws_bearer_token_bedrock": None,
    "aws_access_key_id": Bedrock.access_key,
    "aws_secret_access_key": Bedrock.secret,
}


@pytest.fixture
def bedrock(api, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "aws"))
    with Bedrock(api) as cloud:
        yield cloud


@pytest.fixture
def vertex(api, tmp_path):
    with Vertex(api, tmp_path) as cloud:
        yield cloud


@pytest.fixture(params=["bedrock", "vertex"])
def cloud(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def settings(tmp_path):
    return Settings(
        home=tmp_path, slack_api_url="http://127.0.0.1:9", anthropic_base_url="http://127.0.0.1:9"
    )


@pytest.fixture
def through(settings):
    def client(cloud, **changes):
        connected = cloud.connect(settings, **changes)
        return Client(None, access=connected, models=connected.models)

    return client


def lasting(call):
    with pytest.raises(Failure) as raised:
        call()
    assert not isinstance(raised.value, Unavailable)
    return str(raised.value)


def test_a_reply_is_validated_repaired_and_paid_for(cloud, through, api):
    api.answer = in_turn(BAD, GOOD)
    client = through(cloud)
    assert client.ask().model_dump() == GOOD
    assert [(usage.whole, usage.usd > 0) for usage in client.meter.settled] == [(True, True)] * 2


def test_a_tool_loop_runs_with_its_cache(cloud, through, api):
    api.answer = in_turn(read("a"), FINISH)
    client = through(cloud)
    assert ToolLoop(client).converse("Add the importer. " * 500).summary == "Done"
    assert client.meter.settled[-1].cache_read_tokens


def test_a_reply_in_a_code_fence_needs_no_repair(bedrock, through, api):
    api.answer = in_turn(f"```json\n{json.dumps(GOOD)}\n```")
    assert through(bedrock).ask().model_dump() == GOOD
    assert len(api.requests) == 1


def test_an_access_key_signs_the_request_although_an_empty_api_key_is_in_the_environment(
    bedrock, through, monkeypatch
):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "")
    assert through(bedrock, **SIGNED).ask().model_dump() == GOOD
    wrong = through(bedrock, **SIGNED | {"aws_secret_access_key": "wrong"})
    assert "AWS credentials may not use" in lasting(wrong.ask)


def test_a_profile_that_does_not_exist_is_a_lasting_fault(bedrock, through):
    client = through(bedrock, aws_bearer_token_bedrock=None, aws_profile="absent")
    assert "AWS_PROFILE" in lasting(client.ask)
    assert not bedrock.requests


@pytest.mark.parametrize(
    ("region", "area"),
    [("us-east-1", "us"), ("eu-west-1", "eu"), ("ap-south-1", "global")],
)
def test_bedrocks_ids_stay_in_the_regions_area_unless_one_is_named(settings, region, area):
    named = "global.anthropic.claude-haiku-5-5"
    changes = {"countersign_claude_provider": "bedrock", "aws_region": region}
    models = settings.model_copy(update=changes | {"config": Config(models={"quick": named})}).models
    assert (models["standard"], models["quick"]) == (f"{area}.anthropic.claude-sonnet-5-6", named)
    assert Config(models=models).models == models, "each has a price"


def test_a_model_whose_bedrock_id_has_no_price_is_refused_at_the_start(bedrock, settings):
    with pytest.raises(BadSettings, match=r"eu\.anthropic\.claude-haiku-4-5.*\[models\]"):
        claude_for(bedrock.connect(settings, config=Config(models={"quick": "claude-haiku-4-5"})))
    full = Config(models={"quick": "eu.anthropic.claude-haiku-4-5-20251001-v1:0"})
    assert claude_for(bedrock.connect(settings, config=full))


def from_sts(status, code):
    return aws.ClientError(
        {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}, "Assume"
    )


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (aws.EndpointConnectionError(endpoint_url="sts"), Unavailable),
        (aws.ReadTimeoutError(endpoint_url="sts"), Unavailable),
        (aws.CredentialRetrievalError(provider="container-role", error_msg="No answer."), Unavailable),
        (from_sts(503, "ServiceUnavailable"), Unavailable),
        (from_sts(400, "Throttling"), Unavailable),
        (from_sts(403, "AccessDenied"), Failure),
        (aws.CredentialRetrievalError(provider="custom-process", error_msg="Not found."), Failure),
    ],
)
def test_an_outage_of_aws_sign_in_passes_and_a_refusal_lasts(bedrock, through, monkeypatch, error, kind):
    def sign(*_):
        raise error

    # A role is found by a search of the machine, which no test may start.
    monkeypatch.setattr("botocore.auth.SigV4Auth.add_auth", sign)
    with pytest.raises(Failure) as raised:
        through(bedrock, **SIGNED).ask()
    assert type(raised.value) is kind


def test_a_regional_profile_is_charged_at_its_own_price(bedrock, through):
    near, anywhere = through(bedrock), through(bedrock, aws_region="ap-south-1")
    assert near.ask() == anywhere.ask()
    assert near.meter.settled[0].usd > anywhere.meter.settled[0].usd


@pytest.mark.parametrize("status", [424, 429, 503])
def test_an_outage_passes_by_itself(cloud, through, api, status):
    api.answer = in_turn(HttpError(status), HttpError(status), GOOD)
    client = through(cloud)
    with pytest.raises(Unavailable, match=type(cloud).__name__):
        client.ask()
    assert client.ask().model_dump() == GOOD


@pytest.mark.parametrize("status", [400, 401, 403, 404])
def test_a_refusal_lasts_and_quotes_neither_the_meeting_nor_another_providers_advice(
    cloud, through, api, status
):
    api.answer = in_turn(HttpError(status, message=SAID))
    said = lasting(through(cloud).ask)
    assert SAID not in said
    assert not any(other in said for other in ("Anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"))


def test_material_that_is_too_long_is_told_from_other_refusals(cloud, through, api):
    said = "Input is too long for requested model." if isinstance(cloud, Bedrock) else "Prompt is too long"
    api.answer = in_turn(HttpError(400, message=said))
    with pytest.raises(TooLong):
        through(cloud).ask()


@pytest.mark.parametrize(
    ("stream", "kind"),
    [
        (frame("exception", "throttlingException", {"message": "Slow down."}), Unavailable),
        (frame("exception", "modelStreamErrorException", {"message": "Try again."}), Unavailable),
        (frame("exception", "validationException", {"message": "No."}), Failure),
        (b"<html>A proxy's page of errors</html>", Unavailable),
    ],
    ids=["throttled", "model's error", "invalid", "garbled"],
)
def test_a_fault_inside_bedrocks_stream_is_sorted_too(bedrock, through, stream, kind):
    bedrock.fail("invoke", Response(200, stream), times=2)
    with pytest.raises(Failure) as raised:
        through(bedrock).ask()
    assert type(raised.value) is kind


@pytest.mark.parametrize(("seconds", "tokens"), [(3600, 1), (60, 2)])
def test_googles_token_is_kept_until_it_is_about_to_expire(vertex, through, seconds, tokens):
    vertex.token_seconds = seconds
    client = through(vertex)
    assert client.ask("One.") == client.ask("Two.")
    assert len(vertex.sent("token")) == tokens


def test_a_revoked_service_account_lasts_and_a_lost_sign_in_passes(vertex, through):
    client = through(vertex)
    vertex.fail("token", Response(400, {"error": "invalid_grant"}))
    assert "GOOGLE_APPLICATION_CREDENTIALS" in lasting(client.ask)
    vertex.fail("token", "drop_before", times=2)
    with pytest.raises(Unavailable):
        client.ask()
    assert client.ask().model_dump() == GOOD


def test_the_check_asks_each_model_and_quotes_the_cloud(cloud, settings, api):
    claude = claude_for(cloud.connect(settings))
    claude.check()
    assert len({request.model for request in api.requests}) == 3
    api.answer = in_turn(HttpError(403, message="Accept the model's terms first."))
    assert "Accept the model's terms first." in lasting(claude.check)


def test_a_missing_extra_variable_or_file_is_named_at_the_start(
    bedrock, vertex, settings, monkeypatch, tmp_path
):
    def refusal(cloud, **changes):
        with pytest.raises(BadSettings) as raised:
            claude_for(cloud.connect(settings, **changes))
        return str(raised.value)

    assert "AWS_REGION" in refusal(bedrock, aws_region=None)
    assert "AWS_SECRET_ACCESS_KEY" in refusal(bedrock, **SIGNED | {"aws_secret_access_key": None})
    assert "ANTHROPIC_VERTEX_PROJECT_ID" in refusal(vertex, anthropic_vertex_project_id=None)
    file = tmp_path / "other.json"
    for content in ("", "[]", '{"type": "service_account"}'):
        file.write_text(content)
        assert "GOOGLE_APPLICATION_CREDENTIALS" in refusal(vertex, google_application_credentials=str(file))
    monkeypatch.setitem(sys.modules, "boto3", None)
    assert "[bedrock]" in refusal(bedrock)


def test_a_cloud_is_used_only_when_it_is_chosen(cloud, settings):
    assert claude_for(cloud.connect(settings).offline()) is None
    assert claude_for(cloud.connect(settings, countersign_claude_provider="anthropic")) is None

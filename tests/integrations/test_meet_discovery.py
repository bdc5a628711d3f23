"""Holds the Meet stand-in, and what the client asks of it, to Google's packaged discovery documents."""

import datetime as dt
import json
import re
from importlib.metadata import distribution

import pytest
import requests

from bot.integrations.meetings import source_for
from bot.settings import MappedMeeting, Settings
from tests.support.standins.meet import DRIVE_SCOPE, MEET_SCOPE, Meet
from tests.support.standins.meeting_service import SAID, ago

ROOM = "abc-defg-hij"


def discovery(name):
    path = f"googleapiclient/discovery_cache/documents/{name}.json"
    return json.loads(distribution("google-api-python-client").locate_file(path).read_bytes())


def methods(resource):
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from methods(inner)


def method_for(document, request):
    (method,) = (
        one
        for one in methods(document)
        if one["httpMethod"] == request.method
        and re.fullmatch(
            re.sub(r"{\w+}", "[^/:]+", f"/{document['servicePath']}{one.get('flatPath', one['path'])}"),
            request.path,
        )
    )
    return method


def assert_fits(value, schema, document):
    schema = document["schemas"][schema["$ref"]] if "$ref" in schema else schema
    assert isinstance(value, {"object": dict, "array": list, "string": str}[schema["type"]])
    assert value in schema.get("enum", [value])
    if schema.get("format") == "google-datetime":
        assert value.endswith("Z") and dt.datetime.fromisoformat(value)
    for name in value if isinstance(value, dict) else ():
        assert_fits(value[name], schema["properties"][name], document)
    for item in value if isinstance(value, list) else ():
        assert_fits(item, schema["items"], document)


@pytest.fixture
def meet():
    with Meet() as meet:
        yield meet


def test_every_request_and_answer_is_one_that_google_describes(meet, settings):
    documents = {MEET_SCOPE: discovery("meet.v2"), DRIVE_SCOPE: discovery("drive.v3")}
    assert Settings.model_fields["google_meet_api_url"].default == documents[MEET_SCOPE]["baseUrl"] + "v2"
    assert Settings.model_fields["google_drive_api_url"].default + "/" == documents[DRIVE_SCOPE]["baseUrl"]
    exchanges = []
    meet.interpose(lambda request, answer: exchanges.append((request, answer())) or exchanges[-1][1])
    meet.largest_page = 1
    meet.hold(ROOM).end = None
    meeting = meet.hold(
        ROOM, start=ago(days=8), parts=[SAID, SAID], participants=["Ana Ruiz", "Bo Lind", "Cy"]
    )
    meeting.finished = 1
    source = source_for(meet.connect(settings), MappedMeeting(id=ROOM, channel="C1"))
    source.check(), source.read(meeting.reference, True), source.details(meeting.reference)

    assert {request.route for request, _ in exchanges} == set(meet._routes)
    for request, response in (one for one in exchanges if one[0].route != "token"):
        scope = DRIVE_SCOPE if request.route == "document" else MEET_SCOPE
        document = documents[scope]
        method = method_for(document, request)
        parameters = document["parameters"] | method["parameters"]
        assert scope in method["scopes"]
        assert all(parameters[name]["location"] == "query" for name in request.query)
        for field in re.findall(r'([\w.]+) ?[<>]?= ?"', request.query.get("filter", "")):
            assert f"* `{field}`" in parameters["filter"]["description"]
        assert_fits(response.body, method["response"], document)


def test_its_pages_are_the_size_that_google_describes(meet, settings):
    document = discovery("meet.v2")
    for _ in range(101):
        meeting = meet.hold(ROOM, parts=[[SAID[0]] * 101] * 101, participants=map(str, range(251)))
    source = source_for(meet.connect(settings), MappedMeeting(id=ROOM, channel="C1"))
    source.held_since(ago(seconds=0))
    signed = {"Authorization": meet.requests[-1].headers["Authorization"]}
    lists = ("transcripts", "participants", "transcripts/0/entries")
    for path in ("conferenceRecords", *(f"{meeting.id}/{one}" for one in lists)):
        pages = [
            requests.get(f"{meet.url}/v2/{path}", query, headers=signed).json()
            for query in ({}, {"pageSize": 999})
        ]
        described = method_for(document, meet.requests[-1])["parameters"]["pageSize"]["description"]
        sizes = re.search(r"at most (\d+) .* maximum value is (\d+)", described).groups()
        assert [len(next(iter(page.values()))) for page in pages] == list(map(int, sizes))

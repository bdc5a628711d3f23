"""What the features declare is merged into tables, where a clash would hide one of them."""

from collections import Counter

import pytest

from bot import wiring
from bot.app import SLACK_FEATURES, SLACK_HANDLERS
from bot.events.dispatcher import event_reader
from bot.slack.commands import SHARED_VERBS

DUE = '"event": "due", "channel": "C1", "about": "", "day": "2026-03-02", "good_until": 1'
STORED = {
    "Upload": '"event": "upload", "channel": "C", "ts": "1", "thread": "1", '
    '"file": "F", "by": "U", "comment": ""',
    "Deletion": '"event": "deletion", "file": "F1"',
    "LostCards": '"event": "lost cards", "channel": "C1", "ts": "1"',
    "Invitation": '"event": "invitation", "channel": "C1"',
    "Departure": '"event": "departure", "user": "U1"',
    "ShipRequest": '"event": "ship", "channel": "C1", "by": "U1", "words": "x"',
    "DecisionRequest": '"event": "decision", "channel": "C1", "thread": "1", "ts": "1", "by": "U1"',
    "BugReport": '"event": "bug", "channel": "C1", "thread": "1", "ts": "1", "by": "U1", "bot": "U0"',
    "Replan": '"event": "replan", "run": 1, "thread": null, "by": "U1"',
    "ThreadReply": '"event": "reply", "run": 1, "channel": "C1", "thread": "1", "by": "U1", "text": "x"',
    "QuestionAsked": '"event": "asking", "channel": "C1", "by": "U1", "words": "x"',
    "ResultsFile": '"event": "results", "channel": "C1", "thread": "1", "file": "F1", "by": "U1"',
    "DigestDue": f'{DUE}, "job": "alerts"',
    "StandupDue": f'{DUE}, "job": "standup cut-off"',
    "TurnChanged": '"event": "turn", "channel": "C1", "user": "U1", "day": "2026-03-02"',
    "MaskedText": '"event": "masked", "by": "U1", "where": "your message", "kinds": ["a key"]',
    "Unfinished": '"event": "unfinished", "by": "U1", "channel": null, "words": "x"',
}


@pytest.mark.parametrize(("name", "fields"), STORED.items(), ids=list(STORED))
def test_an_event_as_the_last_release_stored_it_finds_its_handler(name, fields):
    event = event_reader([*wiring.HANDLERS, *SLACK_HANDLERS]).validate_json(f"{{{fields}}}")
    assert type(event).__name__ == name


def test_no_two_features_claim_the_same_verb():
    verbs = Counter([*SHARED_VERBS, *(verb for feature in SLACK_FEATURES for verb in feature.verbs)])
    assert [verb for verb, claims in verbs.items() if claims > 1] == []

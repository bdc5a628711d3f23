"""What a modal that was left open shows to someone who has since left its channel."""

import pytest

from tests.support.meeting import POSTGRES, Script


@pytest.fixture
def script():
    script = Script()
    script.minutes["decisions"][0]["weight"] = "minor"
    return script


def quotes_after_leaving(slack, person, private):
    channel = slack.workspace.add_channel("board", private=private, members=[slack.ana, person])
    person.click(slack.meeting(channel=channel).recap, "Smaller points")
    person.leave(channel)
    person.click(person.modal, "Show quotes", near=POSTGRES)
    return person.modal.words


@pytest.mark.parametrize(("who", "private"), [("bo", True), ("guest", False)])
def test_it_shows_nothing_more_of_a_channel_that_they_cannot_open(slack, bot, who, private):
    words = quotes_after_leaving(slack, getattr(slack, who), private)
    assert words == "That is from a channel that you are no longer in, so nothing was done."


def test_a_full_member_reads_a_public_channel_without_being_in_it(slack, bot):
    assert "zeppelin" in quotes_after_leaving(slack, slack.bo, private=False)

import time

import pytest

from agents.records.meeting_type import type_of

SPEAKERS = ("Dana Coe (Coach)", "Bo Lind", "Fireflies.ai Notetaker")

NAMES = {
    "coach": [
        *("coach", "Mentor", "#coaching", "kind: coach", "coach meeting", "Mentoring session #3"),
        *("Here's the transcript from today's coaching session", "Call with our mentor, Dana"),
        *("Hi all, coach meeting from Tuesday", "Coach meeting, we went over the roadmap"),
        *("Please check my actions. This was a coach meeting", "coaching with Priya", "1:1 with my mentor"),
        *("2026-03-04_mentor-meeting", "Acme - Coach meeting", "dana-coaching-session", "CoachMeeting3"),
        *("GMT20260304-100000_Coaching_Recording", "Mentor check-in about the launch", "coach-week-2"),
        *(
            "Coach meeting on 4 March",
            "coach meeting (1)",
            "Met with our coach yesterday",
            "Coaching. Check my actions",
        ),
    ],
    "stand-up": [
        *("standup", "Stand-up", "stand up", "daily scrum", "Today's standup", "standup from this morning"),
        *("Platform team standup", "daily-standup-2026-03-04", "DailyStandup", "standup_0304"),
        *(
            "Backend daily stand-up (Mon)",
            "Standup on Tuesday",
            "Daily Standup-20260304_093000-Meeting Recording",
        ),
    ],
    "client": [
        *("client", "customer call", "Acme client call", "Meeting with the client about exports"),
        *("customer interview 4", "client-meeting-acme", "Client kick-off"),
    ],
    "team": [
        *(
            "",
            "sync",
            "API client library",
            "customer export bug",
            "API client call",
            "client library review",
        ),
        *("Coaching feature planning", "AI coach", "AI coaching session", "mentor matching requirements"),
        *("Standup bot design", "prep for the coach meeting", "Coach meeting prep", "after standup"),
        *("post-standup planning", "Standup + sprint planning", "Standup, then planning", "not a standup"),
        *("We discussed the coaching session", "Next coach meeting is on Friday", "Standup tomorrow"),
        *("Roadmap: billing, coaching, search", "Topic: coaching session", "Coaching - roadmap review"),
        *(
            "stand up the new cluster",
            "Stand up on AWS",
            "coach booking flow",
            "The coach said we need tests",
        ),
        *("Our mentor will join next time", "Coaching session booking", "Ask the coach", "coachella"),
        *("Next: coach meeting", "Should we stop the daily scrum?", "Coach meeting. Client call."),
        *("Coaching, billing and search", "Coach: the new dashboard", "Coach meeting tomorrow"),
    ],
}


@pytest.mark.parametrize("kind", NAMES)
def test_a_word_counts_only_where_it_names_the_meeting(kind):
    assert [words for words in NAMES[kind] if type_of("sync.vtt", words, SPEAKERS) != kind] == []
    assert [words for words in NAMES[kind] if type_of(f"{words}.vtt", "", SPEAKERS) != kind] == []


@pytest.mark.parametrize(
    ("comment", "kind"),
    [
        ("mentor session", "coach"),
        ("team meeting", "team"),
        ("Sprint planning", "team"),
        ("Despite the name, this wasn't really a stand-up", "team"),
        ("About the customer export bug", "stand-up"),
    ],
)
def test_the_comment_wins_over_the_file_name(comment, kind):
    assert type_of("standup.vtt", comment) == kind


def test_a_long_comment_is_read_at_once():
    began = time.process_time()
    for words in ("the 1 a1 ", "coach, ", "team the "):
        type_of("sync.vtt", words * 5000 + "x", ["The A1"])
    assert time.process_time() - began < 2

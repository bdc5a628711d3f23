from tests.support.memory import MIGRATE, POSTGRES, REDIS, WHO_PAYS


def test_whatever_contradicts_the_record_is_key_until_a_person_skips_it(team, script):
    script.minor, script.verdicts = {REDIS}, {(REDIS, POSTGRES): "contradicts"}
    team.meets(POSTGRES).approve(POSTGRES)
    second = team.meets(REDIS)
    assert second.card(REDIS).record.weight == "minor"
    assert second.card(REDIS).row.waits_since and second.card(REDIS).weight == "key"
    second.weigh(REDIS, "minor")
    assert not second.card(REDIS).row.waits_since
    assert team.on_record == [POSTGRES]


def test_an_undecided_minor_point_is_not_compared_with_later_meetings(team, script):
    script.minor, script.verdicts = {POSTGRES, WHO_PAYS}, {(REDIS, POSTGRES): "contradicts"}
    team.meets(POSTGRES, WHO_PAYS)
    second = team.meets(REDIS)
    assert second.card(REDIS).warnings == ()
    assert (second.steps["duplicate_finder"], second.steps["commitment_tracker"]) == ("idle", "idle")


def test_closing_a_minor_action_waits_for_nobody(team, script):
    script.minor, script.settles = {MIGRATE}, {MIGRATE: "So, it is merged."}
    team.agrees(MIGRATE)
    closure = team.meets("So, it is merged.").only("closure")
    assert (closure.weight, closure.row.waits_since) == ("minor", None)

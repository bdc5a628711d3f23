from tests.support.memory import POSTGRES, REDIS


def test_whatever_contradicts_the_record_is_key_until_a_person_skips_it(team, script):
    script.minor, script.verdicts = {REDIS}, {(REDIS, POSTGRES): "contradicts"}
    team.meets(POSTGRES).approve(POSTGRES)
    second = team.meets(REDIS)
    assert second.card(REDIS).record.weight == "minor"
    assert second.card(REDIS).row.waits_since and second.card(REDIS).weight == "key"
    second.weigh(REDIS, "minor")
    assert not second.card(REDIS).row.waits_since
    assert team.on_record == [POSTGRES]

"""A look at the prompts is many reads, and people and other workers act between any two of them."""

from itertools import count

import pytest

from bot.features.prompts.polling import poll_prompts
from tests.support.prompts import PATH, card, decide_card, worded

pytestmark = pytest.mark.both_databases


def interrupted_poll(prompt_folder, turn, act):
    """The runs that it starts if `act` comes before that read of its look. None if it makes no such read."""
    database, reads, acted = prompt_folder.engine.database, count(), []
    read = database.read

    def read_after_acting():
        if next(reads) == turn:
            acted.append(act())
        return read()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "read", read_after_acting)
        poll_prompts(prompt_folder.engine)
    return prompt_folder.poll() if acted else None


@pytest.mark.parametrize("verdicts", ["approved", "rejected", "rejected reopened", "approved rejected"])
def test_a_decision_in_the_middle_of_a_look_brings_no_second_card(keyless, verdicts):
    *earlier, last = verdicts.split()
    for turn in count():
        run = keyless.edit(f"Wording {turn}.")
        for verdict in earlier:
            decide_card(run, verdict)
        started = interrupted_poll(keyless, turn, lambda run=run: decide_card(run, last))
        if started is None:
            break
        assert started == [], f"before read {turn}"
        assert card(run).row.state == last.replace("reopened", "open")
    assert turn > 4


def test_a_slow_worker_does_not_outdate_the_card_of_a_later_edit(keyless):
    for turn in count():
        keyless.write(PATH, worded(f"Early {turn}."))
        later = []

        def edit_again(turn=turn, later=later):
            keyless.write(PATH, worded(f"Late {turn}."))
            later.append(keyless.poll()[-1])

        started = interrupted_poll(keyless, turn, edit_again)
        if started is None:
            break
        assert started == [], f"before read {turn}"
        assert [one.run.id for one in keyless.standing.waiting] == [later[0].id]
    assert turn > 4

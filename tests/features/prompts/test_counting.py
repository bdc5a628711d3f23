from bot.store import review_stats


def test_a_word_on_an_edit_is_not_counted_against_the_agent_whose_prompt_it_is(prompt_folder):
    run = prompt_folder.edit("Be terse.")
    run.decide(run.cards[0].row.name, "rejected")
    with run.engine.database.read() as session:
        ((agent, (version,)),) = review_stats.by_agent(session, ["C1", "C2"]).items()
    assert (agent, version.outcomes, version.offline) == ("prompt_regression", {"rejected": 1}, False)

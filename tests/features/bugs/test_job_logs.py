from bot.store.tables import RunRow
from tests.features.bugs.test_red_ci import TOKEN, WATCHED, Branch


def test_with_a_fine_grained_token_a_failed_job_is_triaged_from_its_log(engine_with, hub, claude):
    main = Branch(engine_with(WATCHED, hub=hub), hub)
    hub.fine_grained()
    hub.job("acme/api", "tests", "failure", f"KeyError: 'currency', signed in with {TOKEN}")
    (run,) = main.ci()
    assert "KeyError: 'currency', signed in with [secret]" in claude.requests[0].user
    hub.job("acme/api", "tests", "success")
    main.ci()
    assert "CI is green again" in run.card("BUG-001").warnings[0]


def test_red_ci_goes_to_a_channel_that_can_file_it(engine_with, hub):
    engine = engine_with(WATCHED | {"channels": ["C1", "C2"]}, hub=hub)
    engine.frontend.private.add("C1")
    (run,) = Branch(engine, hub).ci(go=False, tests="failure")
    assert run.rows(RunRow)[-1].channel == "C2"

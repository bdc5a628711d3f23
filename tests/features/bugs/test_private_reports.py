from agents.records.bug import UnfiledBug


def test_a_private_channels_bug_is_not_filed_and_says_why(engine_with, hub, report):
    engine = engine_with({"repositories": {"api": {"github": "acme/api"}}}, hub=hub)
    engine.frontend.is_private = lambda channel, afresh: channel == "C1"
    run = report(engine)
    run.decide("BUG-001", "approved")
    bug = run.card("BUG-001").record
    assert isinstance(bug, UnfiledBug) and "share_private" in bug.unfiled
    assert not hub.issues

from tests.support.slack.driver import Thread, in_order  # noqa: F401 FORWARD

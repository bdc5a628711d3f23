from bot.local.validation import content, controls  # noqa: F401 FORWARD

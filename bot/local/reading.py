from bot.local.visible_text import words  # noqa: F401 FORWARD

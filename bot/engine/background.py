from bot.repeat import logging_failure  # FORWARD

checking = logging_failure

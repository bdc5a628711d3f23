from bot.integrations.project import Integrations

tracker_at, tracker_of = Integrations.tracker, Integrations.default_tracker  # FORWARD

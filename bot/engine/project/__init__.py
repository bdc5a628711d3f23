"""How a project's work stands: tickets, standing reports, Home, and the schedule of digests and alerts."""

"""Declares the jobs of each channel's schedule, and the cleaning of the runs that posted nothing."""

from bot.features import Feature
from bot.features.digests import schedules
from bot.features.digests.cleaning import delete_silent_runs

FEATURE = Feature(schedule=schedules.jobs, clean_up=delete_silent_runs)

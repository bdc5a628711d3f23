"""Declares the triage of bugs: the policy for reports, and the poll of CI."""

from bot.features import Feature
from bot.features.bugs.policy import ReportPolicy
from bot.features.bugs.polling import poll_ci

FEATURE = Feature(policies=[ReportPolicy()], polls={40: poll_ci})

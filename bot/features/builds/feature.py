"""Declares the poll that reads merges, and what agents may ask about them."""

from agents.interfaces.builds import Builds
from bot.features import Feature
from bot.features.builds.merges import poll_merges
from bot.features.builds.reading import ProjectBuilds

FEATURE = Feature(interfaces={Builds: ProjectBuilds}, polls={29: poll_merges})

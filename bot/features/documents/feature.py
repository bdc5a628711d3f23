"""Declares the poll that indexes the repositories' documents, and the policy on superseding."""

from bot.features import Feature
from bot.features.documents import indexing
from bot.features.documents.superseding import SupersedingPolicy

FEATURE = Feature(policies=[SupersedingPolicy()], polls={95: indexing.poll})

"""Declares publishing: its policy, its poll, the upkeep of the data folder, and the `Archive` interface."""

from agents.interfaces.archive import Archive
from bot.features import Feature, Loop
from bot.features.publishing import merged, rebuild
from bot.features.publishing.archive import archive_of
from bot.features.publishing.erasing import Eraser
from bot.features.publishing.policy import PublishingPolicy

FEATURE = Feature(
    policies=[PublishingPolicy()],
    polls={50: merged.poll},
    loops=[
        Loop(5, lambda engine: rebuild.FolderSync(engine).run, only_if_shared=True),
        Loop(5, lambda engine: Eraser(engine).catch_up),
    ],
    interfaces={Archive: lambda ctx: archive_of(ctx.integrations, ctx.channel, ctx.project.private)},
)

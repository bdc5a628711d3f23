"""Makes a project of the repository that a command is given, and finds the recipe that it has."""

import re
from collections.abc import Collection
from pathlib import Path

from sqlalchemy.orm import Session

from agents.records import Saved
from agents.records.recipe import Recipe
from bot.cli.errors import say
from bot.cli.terminal import database_url
from bot.integrations.recipes import location_of
from bot.sandbox.host_programs import output_of
from bot.settings import Project, Settings, Source
from bot.store.backend import BadDatabase
from bot.store.recipes import approved_recipe
from bot.store.snapshot import file_of, snapshot


def channel_of(folder: Path) -> str:
    return f"terminal {folder}"


def with_project(settings: Settings, channel: str, folder: Path) -> Settings:
    """Return settings in which the folder is the only project, as configured if a project names it."""
    own = Project.model_construct(channels=(channel,), repositories={folder.name: Source(path=folder)})
    if named := _naming(settings, folder):
        project, source = named
        local = source.model_copy(update={"path": folder, "github": None})
        own = project.model_copy(update={"channels": own.channels, "repositories": {folder.name: local}})
    config = settings.config.model_copy(update={"projects": {channel: own}})
    return settings.model_copy(update={"config": config})


def recipe_from_slack(settings: Settings, folder: Path) -> Saved[Recipe] | None:
    """Return the recipe that the project which `with_project` takes has approved for the folder."""
    named = _naming(settings, folder)
    return named and _approved(settings.bot_database, named[0].channels, named[1])


def recipe_from_terminal(settings: Settings, folder: Path) -> Saved[Recipe] | None:
    return _approved(database_url(settings), [channel_of(folder)], Source(path=folder))


def _naming(settings: Settings, folder: Path) -> tuple[Project, Source] | None:
    """Return the project's repository that is this folder, or else the one that it is a clone of."""
    origin = output_of("git", "-C", str(folder), "config", "--get", "remote.origin.url")
    hosted_as = "/".join(re.split("[/:]", origin.strip().rstrip("/").removesuffix(".git"))[-2:]).casefold()
    known = {
        location_of(source): (project, source)
        for project in settings.config.projects.values()
        for source in project.repositories.values()
    }
    return known.get(str(folder)) or known.get(hosted_as)


def _approved(url: str, channels: Collection[str], source: Source) -> Saved[Recipe] | None:
    if (file := file_of(url)) and not file.exists():
        return None
    try:
        with snapshot(url) as database, Session(database.connection) as session:
            return approved_recipe(session, channels, location_of(source))
    except BadDatabase as fault:
        say(f"Going on without any recipe that is approved there. {fault}")
        return None

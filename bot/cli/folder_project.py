"""Makes a project of the repository that a command is given."""

from pathlib import Path

from bot.settings import Project, Settings, Source


def with_project(settings: Settings, channel: str, folder: Path) -> Settings:
    """Return settings in which the folder is the only project, as configured if a project names it."""
    own = Project.model_construct(channels=(channel,), repositories={folder.name: Source(path=folder)})
    for project in settings.config.projects.values():
        for source in project.repositories.values():
            if source.path and source.path.resolve() == folder:
                own = project.model_copy(
                    update={"channels": own.channels, "repositories": {folder.name: source}}
                )
    config = settings.config.model_copy(update={"projects": {channel: own}})
    return settings.model_copy(update={"config": config})

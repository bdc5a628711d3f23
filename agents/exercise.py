"""What a golden case gives an agent that works with tools: a small repository, and a job to do in it."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from agents.records.plan import PlannedTask


def _inside(path: str) -> str:
    if {".", "..", ".git"} & set(path.lower().split("/")):
        raise ValueError("must be a file's plain path from the repository's root")
    return path


FilePath = Annotated[str, Field(pattern=r"^[\w.-]+(/[\w.-]+)*$"), AfterValidator(_inside)]


class HiddenCheck(BaseModel, frozen=True, extra="forbid"):
    """Runs on a fresh checkout of what the implementer committed. No model sees it."""

    that: str
    """In words, for whoever reads that it failed."""
    run: str
    """For a shell at the repository's root. It passes by exiting with 0."""


class Exercise(BaseModel, frozen=True, extra="forbid"):
    task: str = Field(min_length=1)
    """The planner's ticket, the goal of the implementer's plan, or the reviewed change's intent."""
    files: dict[FilePath, str]
    """The default branch."""
    change: dict[FilePath, str | None] = {}
    """The files that a branch has written, whole, or deleted: what is reviewed, or what has blockers."""
    plan: PlannedTask | None = None
    blockers: tuple[str, ...] = ()
    """The implementer is given either a task of a plan, or these to fix."""
    afterwards: tuple[HiddenCheck, ...] = ()

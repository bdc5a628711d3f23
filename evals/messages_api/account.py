"""What the API refuses because of how the key and its organisation are set up."""

from dataclasses import dataclass

from evals.messages_api.answers import HttpError
from evals.messages_api.request import Request

HEADER = "anthropic-workspace-id"
NEED_RETENTION = ("claude-opus-5-6",)


@dataclass(frozen=True)
class Account:
    """The opening of the spend limit's message is documented. The other messages are made up."""

    workspace: str = "wrkspc_standin"
    key_spans_workspaces: bool = False
    at_spend_limit: bool = False
    retains_data: bool = True

    def admit(self, request: Request) -> None:
        named = request.headers.get(HEADER)
        if named is None and self.key_spans_workspaces:
            raise HttpError(400, message=f"{HEADER} is required for a key that is not tied to a workspace.")
        if named not in (None, self.workspace):
            raise HttpError(400, message=f"{HEADER} does not name a workspace of this key.")
        if self.at_spend_limit:
            raise HttpError(400, message="You have reached your specified API usage limits.")
        if request.model in NEED_RETENTION and not self.retains_data:
            raise HttpError(400, message="This model needs data retention to be enabled.")

"""The settings that say where Claude is reached, and with which credentials."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, SecretStr

Provider = Literal["anthropic", "bedrock", "vertex"]
_Region = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]*$")]


class Access(BaseModel, frozen=True, use_attribute_docstrings=True):
    """Each field is an environment variable, and its docstring is printed in docs/reference.md."""

    countersign_claude_provider: Annotated[Provider, BeforeValidator(str.lower)] = "anthropic"
    """Where Claude is reached: anthropic, bedrock or vertex. A cloud needs the extra of its name."""
    anthropic_api_key: SecretStr | None = None
    """Without it or a cloud provider, drafts come from plain rules and are marked offline."""
    anthropic_workspace_id: str | None = None
    """For a key that is not tied to one workspace: the workspace to use, wrkspc_…"""
    anthropic_base_url: str = "https://api.anthropic.com"
    """Where the Messages API is."""
    aws_region: _Region | None = None
    """For Bedrock, which needs it: a region, such as us-east-1."""
    aws_bearer_token_bedrock: SecretStr | None = None
    """A Bedrock API key. Without it, an access key is used, or else a profile or the machine's role."""
    aws_access_key_id: str | None = None
    """For Bedrock: an access key that may call bedrock:InvokeModelWithResponseStream."""
    aws_secret_access_key: SecretStr | None = None
    """That access key's secret."""
    aws_session_token: SecretStr | None = None
    """That access key's session token, if it is temporary."""
    aws_profile: str | None = None
    """For Bedrock: a profile in ~/.aws."""
    anthropic_bedrock_base_url: str | None = None
    """Where Bedrock is, if not at the region's own address."""
    anthropic_vertex_project_id: str | None = None
    """For Vertex, which needs it: the id of the Google Cloud project."""
    cloud_ml_region: _Region = "global"
    """For Vertex: global, us, eu or a region."""
    google_application_credentials: str | None = None
    """For Vertex: the path of a credentials file. Without it, gcloud's login or the machine's is used."""
    anthropic_vertex_base_url: str | None = None
    """Where Vertex is, if not at the region's own address."""

    @property
    def has_claude(self) -> bool:
        return self.countersign_claude_provider != "anthropic" or bool(self.anthropic_api_key)

    def model_id(self, model: str) -> str:
        """Return the provider's id for a model.

        On Bedrock that is an inference profile, which stays in the US or the EU if the region is there.
        """
        if self.countersign_claude_provider != "bedrock" or not model.startswith("claude-"):
            return model
        area = re.match(r"(us|eu)-", self.aws_region or "")
        return f"{area[1] if area else 'global'}.anthropic.{model}"

    def offline(self) -> Self:
        """Return the same settings with no way to reach Claude."""
        return self.model_copy(update={"countersign_claude_provider": "anthropic", "anthropic_api_key": None})

    def claude_access(self) -> dict[str, Any]:
        """Return these variables alone, for other settings that are to reach Claude in the same way."""
        return {name: getattr(self, name) for name in Access.model_fields}

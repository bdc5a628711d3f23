"""Makes the SDK's client for Anthropic, Bedrock or Vertex, and holds what else differs between the three."""

from __future__ import annotations

import json
import os
import re
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import anthropic
import httpx2
from pydantic import SecretStr

from agents.base import Failure, Unavailable
from agents.model.access import Access
from agents.model.errors import TRY_LATER, Advice, ApiError, broken_off

if TYPE_CHECKING:
    from google.auth.credentials import Credentials

    from agents.model.sender import Request

Client = anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex
IN_THIS_FORM = (
    "Reply with one JSON object that fits this schema, and nothing else.\n<schema>{schema}</schema>"
)


class Provider:
    advice: ClassVar[Advice]

    def __init__(self, access: Access) -> None:
        self._access = access
        # The SDKs read the environment too, and would take an empty variable for a value.
        for name in map(str.upper, Access.model_fields):
            if os.environ.get(name) == "":
                del os.environ[name]
        try:
            self.client = self._client(
                open_telemetry=False,
                # A retry or a redirect inside the SDK would be a send that nothing was reserved for.
                max_retries=0,
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
            )
        except httpx2.InvalidURL:
            raise Failure(f"{self.advice.address} is not a URL. Correct it, or leave it unset.") from None
        # The SDK has no switch for ANTHROPIC_CUSTOM_HEADERS, which can replace the key and the host.
        self.client._custom_headers = {}

    def arguments(self, request: Request) -> dict[str, Any]:
        """Return the arguments with which the client sends a request."""
        return dict(request)

    def own_error(self, error: Exception) -> ApiError | None:
        """Explain an error from the cloud's own library, which signs in."""
        return None

    def _client(self, **options: Any) -> Client:
        raise NotImplementedError

    def _variable(self, name: str, needed: bool = False) -> str | None:
        value = getattr(self._access, name.lower())
        text = (value.get_secret_value() if isinstance(value, SecretStr) else value or "").strip()
        if needed and not text:
            raise Failure(f"{name} is empty, and {self.advice.name} needs it. Set it in .env.")
        if not re.fullmatch("[!-~]*", text):
            raise Failure(f"{name} holds a character that it can't have. Copy it again.")
        return text or None

    def _require_extra(self, *modules: str) -> None:
        if not all(map(find_spec, modules)):
            extra = self._access.countersign_claude_provider
            raise Failure(
                f"{self.advice.name} needs the {extra} extra. Install Countersign again with it, "
                f"as in: pip install '.[{extra}]'"
            )


class _Anthropic(Provider):
    advice = Advice(
        name="Anthropic",
        address="ANTHROPIC_BASE_URL",
        credentials="API key",
        renew="Set ANTHROPIC_API_KEY to a working key and restart the bot",
        permit="Check the key's workspace in the Anthropic Console, and ANTHROPIC_WORKSPACE_ID if it is set",
        place="ANTHROPIC_BASE_URL",
    )

    def arguments(self, request: Request) -> dict[str, Any]:
        return {**request, "workspace_id": self._workspace or anthropic.omit}

    def _client(self, **options: Any) -> Client:
        key = self._variable("ANTHROPIC_API_KEY", needed=True)
        self._workspace = self._variable("ANTHROPIC_WORKSPACE_ID")
        return anthropic.Anthropic(api_key=key, base_url=self._access.anthropic_base_url, **options)


class _Bedrock(Provider):
    advice = Advice(
        name="Bedrock",
        address="ANTHROPIC_BEDROCK_BASE_URL",
        credentials="AWS credentials",
        renew="Set AWS_BEARER_TOKEN_BEDROCK, an access key or AWS_PROFILE, and restart the bot",
        permit="Check that they are right and current, that they allow "
        "bedrock:InvokeModelWithResponseStream, and that the account has access to the model",
        place="AWS_REGION",
    )

    def arguments(self, request: Request) -> dict[str, Any]:
        """Ask for the reply's form in words, as Bedrock refuses schemas and strict tools for some models.

        Replies and calls are validated and repaired on every provider.
        """
        output: dict[str, Any] = dict(request["output_config"])
        arguments: dict[str, Any] = {**request, "output_config": output}
        if form := output.pop("format", None):
            words = IN_THIS_FORM.format(schema=json.dumps(form["schema"], ensure_ascii=False))
            arguments["system"] = [*request["system"], {"type": "text", "text": words}]
        arguments["tools"] = [
            {name: value for name, value in tool.items() if name != "strict"}
            for tool in request.get("tools", ())
        ]
        return {name: value for name, value in arguments.items() if value}

    def own_error(self, error: Exception) -> ApiError | None:
        from botocore.eventstream import ParserError
        from botocore.exceptions import BotoCoreError, ClientError

        if isinstance(error, ParserError):
            return broken_off(self.advice)
        if _is_outage_at_aws(error):
            return ApiError("AWS's sign-in failed", TRY_LATER, Unavailable)
        # The SDK raises RuntimeError when it finds no credentials.
        if isinstance(error, BotoCoreError | ClientError | RuntimeError):
            return ApiError("No working AWS credentials were found", self.advice.renew)
        return None

    def _client(self, **options: Any) -> Client:
        self._require_extra("boto3")
        if key := self._variable("AWS_BEARER_TOKEN_BEDROCK"):
            options["api_key"] = key
        elif key := self._variable("AWS_ACCESS_KEY_ID"):
            options["aws_access_key"] = key
            options["aws_secret_key"] = self._variable("AWS_SECRET_ACCESS_KEY", needed=True)
            options["aws_session_token"] = self._variable("AWS_SESSION_TOKEN")
        else:
            options["aws_profile"] = self._access.aws_profile
        region, url = self._variable("AWS_REGION", needed=True), self._access.anthropic_bedrock_base_url
        return anthropic.AnthropicBedrock(aws_region=region, base_url=url, **options)


class _Vertex(Provider):
    advice = Advice(
        name="Vertex",
        address="ANTHROPIC_VERTEX_BASE_URL",
        credentials="Google credentials",
        renew="Set GOOGLE_APPLICATION_CREDENTIALS to a working file, or run "
        "gcloud auth application-default login, and restart the bot",
        permit="Check ANTHROPIC_VERTEX_PROJECT_ID, that its Vertex AI API is on, "
        "and that the account has the role Vertex AI User",
        place="that the model is enabled in Model Garden and offered in CLOUD_ML_REGION",
    )

    def own_error(self, error: Exception) -> ApiError | None:
        from google.auth.exceptions import GoogleAuthError

        if not isinstance(error, GoogleAuthError):
            return None
        if error.retryable:
            return ApiError("Google's sign-in failed", TRY_LATER, Unavailable)
        return ApiError("No working Google credentials were found", self.advice.renew)

    def _client(self, **options: Any) -> Client:
        self._require_extra("google", "google.auth")
        access = self._access
        return anthropic.AnthropicVertex(
            project_id=str(self._variable("ANTHROPIC_VERTEX_PROJECT_ID", needed=True)),
            region=access.cloud_ml_region,
            base_url=access.anthropic_vertex_base_url,
            credentials=_from_file(path) if (path := access.google_application_credentials) else None,
            **options,
        )


def provider_for(access: Access) -> Provider:
    """Raise Failure if a variable or an extra is missing."""
    kinds = {"anthropic": _Anthropic, "bedrock": _Bedrock, "vertex": _Vertex}
    return kinds[access.countersign_claude_provider](access)


def _is_outage_at_aws(error: Exception) -> bool:
    """Return whether a role's credentials, which expire within hours, could not be renewed just now."""
    from botocore.exceptions import ClientError, CredentialRetrievalError

    if isinstance(error, ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        return bool(
            status >= 500 or status == 429 or error.response.get("Error", {}).get("Code") == "Throttling"
        )
    return isinstance(error, CredentialRetrievalError) and error.kwargs["provider"] == "container-role"


def _from_file(path: str) -> Credentials:
    """Load Google credentials. Google's library would not see a path that is only in .env."""
    from google.auth import exceptions, load_credentials_from_file

    scopes = ["https://www.googleapis.com/auth/cloud-platform"]
    try:
        # It warns against files from strangers, and this one is the operator's own.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            credentials: Credentials = load_credentials_from_file(Path(path).expanduser(), scopes)[0]  # type: ignore[no-untyped-call]
    except (exceptions.GoogleAuthError, OSError, AttributeError):
        raise Failure(
            "GOOGLE_APPLICATION_CREDENTIALS does not name a readable file of Google credentials. "
            "Give the path of a service account's JSON key."
        ) from None
    return credentials

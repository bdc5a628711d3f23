"""Stand-ins for Bedrock and Vertex. Each makes its cloud's checks, in front of a MessagesApi."""

import base64
import http.client
import json
import re
import struct
import time
import zlib
from functools import cache
from urllib.parse import parse_qsl, quote, urlsplit

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.standins.loopback import Loopback, Response, route


class _Cloud(Loopback):
    variables: dict
    """The fields of Settings that reach it, as plain strings."""

    def __init__(self, api, prefix=""):
        super().__init__(prefix)
        self._api = api

    def connect(self, settings, **changes):
        return type(settings)(**dict(settings.offline()) | self.variables | changes)

    def _passed_on(self, model, body):
        """Return the Messages API's stream, or raise its refusal in this cloud's form."""
        if "model" in body or not (version := body.pop("anthropic_version", None)):
            raise self._error(400, "The body needs anthropic_version, and takes no model.")
        connection = http.client.HTTPConnection(urlsplit(self._api.url).netloc)
        headers = {"x-api-key": "cloud", "anthropic-version": version}
        try:
            connection.request("POST", "/v1/messages", json.dumps(body | {"model": model}), headers)
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        if response.status != 200:
            raise self._error(response.status, json.loads(content)["error"]["message"])
        return content


class Bedrock(_Cloud):
    """Takes its API key, or a signature by its access key. It refuses schemas, as some real models do."""

    region = "eu-west-1"
    api_key = "dummy-bedrock-key"
    access_key, secret = "dummy-access-key", "dummy-secret"

    @property
    def variables(self):
        return {
            "countersign_claude_provider": "bedrock",
            "aws_region": self.region,
            "aws_bearer_token_bedrock": self.api_key,
            "anthropic_bedrock_base_url": self.url,
        }

    @route("POST", r"/model/([^/]+)/invoke-with-response-stream")
    def _invoke(self, request, model):
        if not (profile := re.fullmatch(r"(?:global|eu)\.anthropic\.(claude-.+)", model)):
            raise self._error(400, "The provided model identifier is invalid.")
        body = request.json
        given = {
            *body,
            *body.get("output_config", ()),
            *(key for tool in body.get("tools", ()) for key in tool),
        }
        if extra := given & {"stream", "format", "strict"}:
            raise self._error(400, f"{extra.pop()}: Extra inputs are not permitted")
        # Scripted replies are chosen by the schema's title.
        if schema := re.search("<schema>(.*)</schema>", body.get("system", [{"text": ""}])[-1]["text"]):
            form = {"type": "json_schema", "schema": json.loads(schema[1])}
            body.setdefault("output_config", {})["format"] = form
        events = re.findall(
            rb"^data: (.*)", self._passed_on(profile[1], body | {"stream": True}), re.MULTILINE
        )
        frames = (frame("event", "chunk", {"bytes": base64.b64encode(event).decode()}) for event in events)
        return Response(200, b"".join(frames), {"Content-Type": "application/vnd.amazon.eventstream"})

    def _admit(self, request):
        given = request.headers.get("Authorization", "")
        if given != f"Bearer {self.api_key}" and not self._is_signed(request, given):
            raise self._error(403, "The security token included in the request is invalid.")

    def _is_signed(self, request, given):
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.credentials import Credentials

        scope = rf"{self.access_key}/\d+/{self.region}/bedrock/aws4_request"
        if not (
            parts := re.fullmatch(rf"\S+ Credential={scope}, SignedHeaders=(\S+), Signature=(\w+)", given)
        ):
            return False
        headers = {name: request.headers[name] for name in parts[1].split(";")}
        same = AWSRequest("POST", self.url + quote(request.path, safe="/:"), headers, request.body)
        same.context["timestamp"] = request.headers["X-Amz-Date"]
        signer = SigV4Auth(Credentials(self.access_key, self.secret), "bedrock", self.region)
        return parts[2] == signer.signature(signer.string_to_sign(same, signer.canonical_request(same)), same)

    def _error(self, status, message):
        return Response(status, {"message": message})


def frame(kind, name, payload):
    """Return one "event" or "exception" in AWS's binary framing."""
    named = {":message-type": kind, f":{kind}-type": name, ":content-type": "application/json"}
    headers = b"".join(
        bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for key, value in named.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))


class Vertex(_Cloud):
    """Also gives tokens, to the service account whose key it writes into the folder."""

    project = "dummy-project"

    def __init__(self, api, folder):
        super().__init__(api)
        self._file = folder / "vertex-account.json"
        self._tokens = {}
        self.token_seconds = 3600

    def __enter__(self):
        super().__enter__()
        private = _key().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        account = {
            "type": "service_account",
            "client_email": "bot@example.com",
            "private_key": private.decode(),
        }
        self._file.write_text(json.dumps(account | {"token_uri": f"{self.url}/token"}))
        return self

    @property
    def variables(self):
        return {
            "countersign_claude_provider": "vertex",
            "anthropic_vertex_project_id": self.project,
            "google_application_credentials": str(self._file),
            "anthropic_vertex_base_url": f"{self.url}/v1",
        }

    @route("POST", "/token")
    def _token(self, request):
        from google.auth import jwt

        public = (
            _key().public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.PKCS1)
        )
        claims = jwt.decode(dict(parse_qsl(request.body.decode()))["assertion"], public)
        if claims["scope"] != "https://www.googleapis.com/auth/cloud-platform":
            raise Response(400, {"error": "invalid_scope"})
        token = f"dummy-token-{len(self._tokens)}"
        self._tokens[f"Bearer {token}"] = time.time() + self.token_seconds
        return {"access_token": token, "expires_in": self.token_seconds, "token_type": "Bearer"}

    @route("POST", r"/v1/projects/([^/]+)/locations/global/publishers/anthropic/models/(.+):streamRawPredict")
    def _predict(self, request, project, model):
        if project != self.project:
            raise self._error(403, f"Permission denied on resource project {project}.")
        return Response(200, self._passed_on(model, request.json), {"Content-Type": "text/event-stream"})

    def _admit(self, request):
        if request.route != "token" and self._tokens.get(request.headers["Authorization"], 0) < time.time():
            raise self._error(401, "Request had invalid authentication credentials.")

    def _error(self, status, message):
        return Response(status, [{"error": {"code": status, "message": message}}])


@cache
def _key():
    return rsa.generate_private_key(65537, 2048)

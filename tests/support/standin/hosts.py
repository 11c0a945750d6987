"""The other providers, each under `/NAME/`: its paths, its way of signing in, and the fields that it refuses."""

import hashlib
import hmac
import re

from tests.support.standin.calls import CHAT, MESSAGES
from tests.support.standin.faults import Fault

KEY = "standin-host-key"
AWS_ID, AWS_SECRET, AWS_REGION = "AKIDSTANDIN", "standin-aws-secret", "eu-west-1"
_BEARER = ("authorization", f"Bearer {KEY}")
_VERTEX = "/vertex/v1/projects/{project}/locations/{location}"
# By path, the API that it speaks and the header that holds a key.
PATHS = {
    **{f"/{name}{CHAT}": (CHAT, _BEARER) for name in ("deepseek", "together", "fireworks", "groq", "mistral")},
    f"/azure/openai{CHAT}": (CHAT, ("api-key", KEY)),
    f"/azure/anthropic{MESSAGES}": (MESSAGES, ("x-api-key", KEY)),
    f"/bedrock{CHAT}": (CHAT, _BEARER),
    f"/bedrock/anthropic{MESSAGES}": (MESSAGES, ("x-api-key", KEY)),
    f"{_VERTEX}/endpoints/openapi/chat/completions": (CHAT, _BEARER),
    _VERTEX + "/publishers/anthropic/models/{model}:{method}": (MESSAGES, _BEARER),
}
DEPLOYMENTS = {"team-chat": "gpt-6.2-sol", "team-writer": "claude-sonnet-5-6"}
_UNKNOWN_FIELDS = {"mistral": {"max_completion_tokens", "stream_options", "store"}, "fireworks": {"reasoning"}}


def cloud_environment(url):
    return {
        "AZURE_OPENAI_ENDPOINT": f"{url}/azure",
        "ANTHROPIC_FOUNDRY_BASE_URL": f"{url}/azure",
        "AWS_ENDPOINT_URL_BEDROCK_MANTLE": f"{url}/bedrock",
        "AWS_REGION": AWS_REGION,
        "VERTEX_BASE_URL": f"{url}/vertex",
        "GOOGLE_CLOUD_PROJECT": "standin",
    }


def model_behind(host, name):
    return DEPLOYMENTS.get(name, name) if host == "azure" else re.sub(r"^(anthropic|openai)\.", "", name)


def refusal_at(route, request, raw, call):
    """What the host itself refuses, before the model's maker has a say."""
    header, expected = PATHS[route][1]
    if request.headers.get(header) != expected and not (call.host == "bedrock" and _is_signed(request, raw)):
        return Fault.wrong_key()
    body, method = call.body, request.match_info.get("method")
    if unknown := body.keys() & _UNKNOWN_FIELDS.get(call.host, ()):
        return Fault.raw(422, {"object": "error", "message": f"Extra inputs are not permitted: {unknown}"})
    schema = body.get("response_format") or (body.get("output_config") or {}).get("format")
    if schema and (call.host == "deepseek" or (call.host, call.dialect) == ("bedrock", "anthropic")):
        return Fault.invalid("This response format is unavailable.")
    if method and ("model" in body or body.get("anthropic_version") != "vertex-2023-10-16"):
        return Fault.invalid("anthropic_version: Field required; model: Extra inputs are not permitted")
    if method and method != ("streamRawPredict" if body.get("stream") else "rawPredict"):
        return Fault.invalid(f"{method} does not fit `stream`.")
    if call.host == "vertex" and not method and "/" not in body["model"]:
        return Fault.invalid("Malformed publisher model; expected '<publisher>/<model>'.")
    return None


def _is_signed(request, raw):
    """AWS Signature Version 4, over the bytes that arrived."""
    pattern = rf"AWS4-HMAC-SHA256 Credential={AWS_ID}/(\d+/{AWS_REGION}/bedrock-mantle/aws4_request), ?"
    found = re.fullmatch(pattern + r"SignedHeaders=(.+), ?Signature=(.+)", request.headers.get("authorization", ""))
    if not found:
        return False
    scope, names, signature = found.groups()
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    canonical = "\n".join(["POST", request.raw_path, "", headers, names, hashlib.sha256(raw).hexdigest()])
    text = ["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, hashlib.sha256(canonical.encode()).hexdigest()]
    key = f"AWS4{AWS_SECRET}".encode()
    for part in (*scope.split("/"), "\n".join(text)):
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex() == signature

"""The ways in which a service fails, each in the words of either dialect."""

from dataclasses import dataclass, field

from tests.support.standin.calls import UNANSWERED


def anthropic_error(kind, message, **more):
    return {"type": "error", "error": {"type": kind, "message": message, **more}, "request_id": "req_standin"}


def openai_error(kind, message, code=None, param=None):
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


def _anthropic_spend_limit(code):
    return 429, anthropic_error("rate_limit_error", "Your spend limit has been reached.", details={"error_code": code})


def _openai_quota(code):
    message = "You exceeded your current quota, please check your plan and billing details."
    return 429, openai_error("insufficient_quota", message, code)


_CREDIT_FORMS = [
    (_anthropic_spend_limit("enforced_spend_limit_reached"), _openai_quota("insufficient_quota")),
    (_anthropic_spend_limit("contract_spend_limit_reached"), _openai_quota("credit_balance_exhausted")),
    (
        (400, anthropic_error("invalid_request_error", "Your credit balance is too low to access the Anthropic API.")),
        _openai_quota("project_spend_limit_exceeded"),
    ),
    (
        (400, anthropic_error("invalid_request_error", "You have reached your specified API usage limits.")),
        _openai_quota("organization_usage_limit_exceeded"),
    ),
    (
        (402, anthropic_error("billing_error", "There is a problem with your billing information.")),
        _openai_quota("billing_not_active"),
    ),
]


@dataclass(frozen=True)
class Fault:
    """A (status, body) for each dialect. Where an answer was made and then lost, it is billed at its token limit."""

    anthropic: tuple
    openai: tuple
    headers: dict = field(default_factory=dict)
    billed: bool = False
    hangs: bool = False

    CREDIT_FORMS = range(len(_CREDIT_FORMS))

    def reply(self, dialect):
        return getattr(self, dialect)

    @classmethod
    def raw(cls, status, body, headers=None, **more):
        """Bytes and text go out as they are; any other body as JSON."""
        return cls((status, body), (status, body), headers or {}, **more)

    @classmethod
    def invalid(cls, message, code=None, param=None):
        kind = "invalid_request_error"
        return cls((400, anthropic_error(kind, message)), (400, openai_error(kind, message, code, param)))

    @classmethod
    def wrong_key(cls):
        return cls(
            (401, anthropic_error("authentication_error", "invalid x-api-key")),
            (401, openai_error("invalid_request_error", "Incorrect API key provided.", "invalid_api_key")),
        )

    @classmethod
    def not_found(cls, kind, name):
        message = f"The {kind} `{name}` does not exist or you do not have access to it."
        return cls(
            (404, anthropic_error("not_found_error", f"{kind}: {name}")),
            (404, openai_error("invalid_request_error", message, f"{kind}_not_found")),
        )

    @classmethod
    def rate_limit(cls, retry_after=None):
        return cls(
            (429, anthropic_error("rate_limit_error", "This request would exceed your organization's rate limit.")),
            (429, openai_error("requests", "Rate limit reached on requests per min (RPM).", "rate_limit_exceeded")),
            {} if retry_after is None else {"retry-after": str(retry_after)},
        )

    @classmethod
    def server_error(cls):
        return cls(
            (500, anthropic_error("api_error", "Internal server error")),
            (500, openai_error("server_error", "The server had an error while processing your request.")),
        )

    @classmethod
    def overloaded(cls):
        return cls(
            (529, anthropic_error("overloaded_error", "Overloaded")),
            (503, openai_error("server_error", "The server is overloaded.", "server_is_overloaded")),
        )

    @classmethod
    def gateway(cls, status=502):
        """The model wrote its answer, and a proxy on the way back lost it."""
        return cls.raw(status, "upstream connect error", {"content-type": "text/plain"}, billed=True)

    @classmethod
    def out_of_credit(cls, form=0):
        """`form` is any of `Fault.CREDIT_FORMS`. Anthropic's are 429, 429, 400, 400 and 402; OpenAI's are all 429."""
        return cls(*_CREDIT_FORMS[form])

    @classmethod
    def context_overflow(cls, tokens=1_000_001, context=1_000_000):
        kind = "invalid_request_error"
        message = f"This model's maximum context length is {context} tokens. Your messages resulted in {tokens} tokens."
        return cls(
            (400, anthropic_error(kind, f"prompt is too long: {tokens} tokens > {context} maximum")),
            (400, openai_error(kind, message, "context_length_exceeded", "messages")),
        )

    @classmethod
    def error_in_200(cls):
        return cls(
            (200, anthropic_error("overloaded_error", "Overloaded")),
            (200, {"error": {"code": 502, "message": "Provider returned error"}}),
        )

    @classmethod
    def upstream(cls, code):
        """OpenRouter has sent its 200 before the model's own server fails, and does not bill the call."""
        return cls.raw(200, {"error": {"code": code, "message": "Provider returned error", "metadata": {}}})

    @classmethod
    def moderated_by_xai(cls):
        said = "Content violates usage guidelines. Team: t, API key ID: k, Failed check: SAFETY_CHECK_TYPE_BIO"
        return cls.raw(403, {"code": "The caller does not have permission", "error": said})

    @classmethod
    def moderated_by_openai(cls):
        return cls.invalid("We have limited access to this content for safety reasons.", "bio_policy")

    @classmethod
    def gemini_spending_cap(cls):
        message = "Your project has exceeded its monthly spending cap."
        return cls.raw(429, [{"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED"}}])

    @classmethod
    def empty_200(cls):
        return cls.raw(200, {}, billed=True)

    @classmethod
    def not_json(cls):
        return cls.raw(200, "<html><h1>Bad gateway</h1></html>", {"content-type": "text/html"}, billed=True)

    @classmethod
    def reset(cls):
        return cls.raw(UNANSWERED, None, billed=True)

    @classmethod
    def hang(cls):
        """No answer until the client leaves."""
        return cls.raw(UNANSWERED, None, billed=True, hangs=True)

    @classmethod
    def expired(cls):
        """For a batch entry: its day ran out before it was answered."""
        return cls.raw(UNANSWERED, None)

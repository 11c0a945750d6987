"""Real calls, for a few cents, to each provider whose key is set: `make test-live [ARGS="provider/model ..."]`."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import replace

import msgspec

from sparring.models.choices import as_chosen, schema_for
from sparring.models.hosted import HostedModel
from sparring.models.interface import Cause, Hear, ModelError, Reply, Request
from sparring.models.prices import pricing_of
from sparring.models.settings import Access, ModelSettings, ModelSpec, access_to, resolve
from sparring.records import Message, SparringError, Stop

CHEAP_MODELS = (
    "anthropic/claude-haiku-5-5",
    "openai/gpt-6-luna",
    "gemini/gemini-3.8-flash",
    "xai/grok-4.3",
    "openrouter/openai/gpt-6-luna",
    "deepseek/deepseek-v4-flash",
    "together/openai/gpt-oss-120b",
    "groq/openai/gpt-oss-20b",
    "fireworks/accounts/fireworks/models/gpt-oss-120b",
    "mistral/mistral-small-latest",
    "azure/gpt-6-luna",
    "azure/claude-haiku-5-5",
    "bedrock/anthropic.claude-haiku-5-5",
    "vertex/gemini-3.8-flash",
    "vertex/claude-haiku-5-5",
)
QUESTION = Request("Answer in one word.", (Message("user", "Is the sea wet? Say yes or no."),), 1024)
CHOICES = ("yes", "no")
WRONG_KEY = "sk-not-a-real-key-0000"


class Trial:
    """One model's checks. Each returns what is wrong, or None."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec, self.access = spec, access_to(spec)
        self.pricing = pricing_of(spec, self.access)
        self.usd = 0.0

    def checks(self) -> dict[str, Callable[[], Awaitable[str | None]]]:
        structured = {"structured": self.structured} if self.spec.json_mode else {}
        wrong_key = {} if self.access.is_anonymous else {"wrong key": self.wrong_key}
        return {"plain": self.plain, **structured, "streamed": self.streamed, **wrong_key}

    async def plain(self) -> str | None:
        return _fault_in(await self._ask(QUESTION, self.access))

    async def structured(self) -> str | None:
        reply = await self._ask(msgspec.structs.replace(QUESTION, schema=schema_for(CHOICES)), self.access)
        follows = reply.text not in CHOICES and as_chosen(reply, CHOICES).text in CHOICES
        return _fault_in(reply) or (None if follows else f"it does not follow the schema: {reply.text[:80]!r}")

    async def streamed(self) -> str | None:
        pieces: list[str] = []
        reply = await self._ask(QUESTION, self.access, pieces.append)
        return _fault_in(reply) or (None if "".join(pieces) == reply.text else "the pieces differ from the reply")

    async def wrong_key(self) -> str | None:
        try:
            await self._ask(QUESTION, replace(self.access, key=WRONG_KEY, signs_in=False))
        except ModelError as error:
            return None if error.cause is Cause.KEY else f"it is read as {error.cause}: {error}"
        return "it was accepted"

    async def _ask(self, request: Request, access: Access, hear: Hear | None = None) -> Reply:
        model = HostedModel(self.spec, access)
        try:
            reply = await model.reply(request, hear)
        finally:
            await model.close()
        if self.pricing and reply.usage:
            self.usd += self.pricing.cost(reply.usage) * self.pricing.surcharges.get(reply.tier, 1)
        return reply


def _fault_in(reply: Reply) -> str | None:
    if reply.stop is not Stop.END:
        return f"it ended as {reply.stop}"
    return None if reply.usage else "it came with no count of its tokens"


async def _tried(spec: ModelSpec) -> bool:
    """Print the model's results, and say whether all is well."""
    try:
        trial = Trial(spec)
    except SparringError as error:
        print(f"{spec.settings.id}\n  FAILED  {error}")
        return False
    faults = {}
    for name, check in trial.checks().items():
        try:
            faults[name] = await check()
        except ModelError as error:
            faults[name] = f"{error.cause}: {error}"
    print(f"{spec.settings.id} ({f'${trial.usd:.5f}' if trial.pricing else 'no known price'})")
    for name, fault in faults.items():
        print(f"  FAILED  {name}: {fault}" if fault else f"  ok      {name}")
    return not any(faults.values())


def _spec_of(argument: str) -> ModelSpec:
    """`provider/model`, or `provider/deployment=model`."""
    name, _, model = argument.partition("=")
    return resolve(name, {name: ModelSettings(id=name, model=model or None, timeout_s=60)})


async def _all_tried(specs: list[ModelSpec]) -> bool:
    return all(await asyncio.gather(*map(_tried, specs)))


def main(arguments: list[str]) -> int:
    """A cloud is signed in to only when one of its models is named."""
    try:
        specs = list(map(_spec_of, arguments or CHEAP_MODELS))
    except SparringError as error:
        print(error)
        return 1
    if not arguments:
        specs = [spec for spec in specs if any(map(os.environ.get, spec.provider.key_envs))]
    if not specs:
        print('No provider\'s key is set. Set one, or name models: make test-live ARGS="provider/model".')
        return 1
    return 0 if asyncio.run(_all_tried(specs)) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""One model, called without the engine."""

import asyncio

from sparring.models.hosted import HostedModel
from sparring.models.interface import Request
from sparring.models.settings import ModelSettings, access_to, resolve
from sparring.records import Message

HELLO = Request("", (Message("user", "Hello."),), 100)


def spec_of(model, **settings):
    return resolve("own", {"own": ModelSettings(id=model, **settings)})


def ask(spec, request=HELLO, hear=None):
    async def once():
        model = HostedModel(spec, access_to(spec))
        try:
            return await model.reply(request, hear)
        finally:
            await model.close()

    return asyncio.run(once())

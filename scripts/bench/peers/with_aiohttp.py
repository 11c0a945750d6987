"""The floor: nothing but HTTP and a line of JSON a debate. No retries, no resuming."""

import asyncio

import aiohttp
import msgspec
import uvloop
from debate import MODELS, Job, conversation


async def argue(job, session, prompt, file):
    turns = []
    for index in range(job.turns):
        request = msgspec.json.encode({"model": MODELS[index % 2], "messages": conversation(prompt, turns)})
        async with session.post(f"{job.url}/chat/completions", data=request) as reply:
            turns.append(msgspec.json.decode(await reply.read())["choices"][0]["message"]["content"])
    file.write(msgspec.json.encode({"prompt": prompt, "turns": turns}) + b"\n")


async def main(job):
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=job.slots),
        headers={"authorization": f"Bearer {job.key}", "content-type": "application/json"},
        raise_for_status=True,
    ) as session:
        with (job.debates / "all.jsonl").open("wb") as file:
            await asyncio.gather(*(argue(job, session, prompt, file) for prompt in job.prompts))


if __name__ == "__main__":
    uvloop.run(main(Job()))

"""DSPy: one `Predict` a seat, with the disk cache that lets it resume."""

import asyncio
import json

import dspy
from debate import INSTRUCTIONS, MODELS, Job


def seat(job, model, instruction):
    predictor = dspy.Predict(dspy.Signature("task, earlier_turns: list[str] -> reply", instruction))
    predictor.set_lm(dspy.LM(f"openai/{model}", model_type="chat", api_base=job.url, api_key=job.key, cache=True))
    return predictor


async def argue(job, seats, slots, prompt, file):
    turns = []
    for index in range(job.turns):
        async with slots:
            prediction = await seats[index % 2].acall(task=prompt, earlier_turns=turns.copy())
        turns.append(prediction.reply)
    print(json.dumps({"prompt": prompt, "turns": turns}), file=file)


async def main(job):
    dspy.configure(disable_history=True)
    dspy.configure_cache(disk_cache_dir=str(job.out / "cache"))
    seats = [seat(job, *pair) for pair in zip(MODELS, INSTRUCTIONS, strict=True)]
    slots = asyncio.Semaphore(job.slots)
    with (job.debates / "all.jsonl").open("w") as file:
        await asyncio.gather(*(argue(job, seats, slots, prompt, file) for prompt in job.prompts))


if __name__ == "__main__":
    asyncio.run(main(Job()))

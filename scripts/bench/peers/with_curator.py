"""Curator: a pass over the whole dataset for each turn, as its multi-turn agents take only one seed."""

from bespokelabs import curator
from datasets import Dataset
from debate import MODELS, Job, conversation


class Seat(curator.LLM):
    def prompt(self, row):
        return conversation(row["prompt"], row["turns"])

    def parse(self, row, response):
        return row | {"turns": [*row["turns"], response]}


def seat(job, model):
    unpaced = {"max_requests_per_minute": 10**7, "max_tokens_per_minute": 10**11}
    endpoint = {"base_url": job.url, "api_key": job.key, "max_concurrent_requests": job.slots}
    return Seat(model_name=model, backend="openai", backend_params=endpoint | unpaced)


def main(job):
    seats = [seat(job, model) for model in MODELS]
    rows = Dataset.from_list([{"prompt": prompt, "turns": []} for prompt in job.prompts])
    for index in range(job.turns):
        rows = seats[index % 2](rows, working_dir=str(job.out / "cache")).dataset
    rows.to_parquet(job.debates / "all.parquet")


if __name__ == "__main__":
    main(Job())

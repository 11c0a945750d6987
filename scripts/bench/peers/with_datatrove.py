"""datatrove: its inference runner on a remote endpoint, with the checkpoints that let it resume."""

from functools import partial

from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.inference.run_inference import InferenceConfig, InferenceRunner
from datatrove.pipeline.writers import ParquetWriter
from debate import MODELS, Job, conversation


async def argue(length, document, generate):
    turns = []
    for index in range(length):
        # The runner overwrites `model`, so a second one can only go through `extra_body`.
        request = {"messages": conversation(document.text, turns), "extra_body": {"model": MODELS[index % 2]}}
        turns.append((await generate(request)).text)
    return {"turns": turns}


def row(writer, document):
    return {"prompt": document.text, **document.metadata["rollout_results"][0]}


def main(job):
    config = InferenceConfig(
        server_type="endpoint",
        endpoint_url=job.url.removesuffix("/v1"),
        api_key=job.key,
        model_name_or_path=MODELS[0],
        max_concurrent_generations=job.slots,
        max_concurrent_documents=4 * job.slots,
    )
    writer = ParquetWriter(str(job.debates), output_filename="${rank}_${chunk_index}.parquet", adapter=row)
    runner = InferenceRunner(partial(argue, job.turns), config, writer, checkpoints_local_dir=str(job.out / "saved"))
    documents = [Document(text=prompt, id=str(index)) for index, prompt in enumerate(job.prompts)]
    LocalPipelineExecutor([documents, runner], logging_dir=str(job.out / "logs")).run()


if __name__ == "__main__":
    main(Job())

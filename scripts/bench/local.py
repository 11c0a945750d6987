"""Local generation beside other engines, on the same prompts and one thread: `python -m scripts.bench.local`.

The peers need their own conversions of the model, and CTranslate2 a Python that has it. See docs/measurements.md.
"""

import argparse
import json
import socket
import subprocess
import threading
import time
from contextlib import suppress
from itertools import islice
from unittest.mock import patch
from urllib.request import Request as HttpRequest
from urllib.request import urlopen

import psutil
import torch
import transformers

from sparring.checks import Grader
from sparring.models import generation
from sparring.models.interface import Request
from sparring.records import Message, Stop
from sparring.tasks import Sentences, read_seeds

MODEL, SYSTEM, MAX_TOKENS = "HuggingFaceTB/SmolLM2-360M-Instruct", "Answer in under ten words.", 32


# Each engine gives its CPU seconds, without loading, and each reply's text, tokens and whether it ended.
def ours(seeds):
    generator = generation.Generator(MODEL, 0, threading.Event())
    start = time.process_time()
    replies = generator.answer([Request(SYSTEM, (Message("user", seed.prompt),), MAX_TOKENS, 0) for seed in seeds])
    return time.process_time() - start, [(r.text, r.usage.output_tokens, r.stop is Stop.END) for r in replies]


def plain_float32(seeds):
    with patch.multiple(generation, has_bfloat16=lambda: False, pack_linear_layers=lambda _: None):
        return ours(seeds)


def ctranslate2(folder, prompts, tokenizer):
    from ctranslate2 import Generator

    generator = Generator(folder, compute_type="int8", intra_threads=1)
    start = time.process_time()
    results = generator.generate_batch(
        list(map(tokenizer.convert_ids_to_tokens, prompts)), max_length=MAX_TOKENS, include_prompt_in_result=False
    )
    seconds, replies = time.process_time() - start, [result.sequences_ids[0] for result in results]
    return seconds, [(tokenizer.decode(r), min(len(r) + 1, MAX_TOKENS), len(r) < MAX_TOKENS) for r in replies]


def llama_cpp(file, prompts):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, options = f"http://127.0.0.1:{port}", f"--port {port} -t 1 -tb 1 -np 16 -c 4096 -dev none".split()
    server = psutil.Popen(["llama-server", "-m", file, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            with suppress(OSError), urlopen(f"{url}/health"):
                break
            time.sleep(0.5)
        start = sum(server.cpu_times()[:2])
        body = json.dumps({"prompt": prompts, "n_predict": MAX_TOKENS, "temperature": 0, "top_k": 1}).encode()
        with urlopen(HttpRequest(f"{url}/completion", body, {"Content-Type": "application/json"})) as response:
            results = sorted(json.load(response), key=lambda result: result["index"])
        seconds = sum(server.cpu_times()[:2]) - start
    finally:
        server.kill()
        server.wait()
    return seconds, [(r["content"], r["tokens_predicted"], r["stop_type"] == "eos") for r in results]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=48)
    parser.add_argument("--gguf", nargs="*", default=[], help="files for llama-server, which must be on PATH")
    parser.add_argument("--ctranslate2", help="a folder from ct2-transformers-converter")
    given = parser.parse_args()
    torch.set_num_threads(1)
    task = Sentences(count=None, sense=True, checker=None, checker_timeout_s=10, difficulty="easy", kinds=None)
    seeds, tokenizer = list(islice(read_seeds(task, 0), given.count)), transformers.AutoTokenizer.from_pretrained(MODEL)
    chats = [[{"role": "system", "content": SYSTEM}, {"role": "user", "content": seed.prompt}] for seed in seeds]
    prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_dict=False)
    engines = {"sparring": lambda: ours(seeds), "plain float32": lambda: plain_float32(seeds)}
    engines |= {f"llama.cpp, {file}": lambda file=file: llama_cpp(file, prompts) for file in given.gguf}
    if given.ctranslate2:
        engines["CTranslate2, int8"] = lambda: ctranslate2(given.ctranslate2, prompts, tokenizer)
    with Grader() as grader:
        for name, engine in engines.items():
            seconds, replies = engine()
            tokens = sum(map(len, prompts)) + sum(length for _, length, _ in replies)
            graded = zip(seeds, replies, strict=True)
            passes = sum(ended and grader.grade(seed, text)[1].passed for seed, (text, _, ended) in graded)
            print(f"{name}: {seconds:.1f} CPU s, {tokens / seconds:.0f} tokens a second, {passes} passed", flush=True)


if __name__ == "__main__":
    main()

import random
from collections.abc import Iterator
from itertools import count

from sparring.records import Seed
from sparring.records.digest import digest
from sparring.tasks.settings import Sentences


def sentence_seeds(task: Sentences, seed: int) -> Iterator[Seed]:
    words = ["river", "garden", "winter", "music", "bread", "ocean", "train", "forest", "candle", "market"]
    for index in count():
        rng = random.Random(f"{seed}/{index}")
        word, most = rng.choice(words), 12 + index
        prompt = f'Write a sentence that includes the word "{word}" and has at most {most} words.'
        checks = [{"kind": "includes", "words": [word]}, {"kind": "word_count", "max": most}]
        yield Seed(digest([prompt, checks]), prompt, checks, sense=task.sense)

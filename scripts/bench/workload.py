"""The seeds, and replies that make every debate on them last as long: failures, each criticised, and then a pass."""

import json
import random
import re
from collections import defaultdict
from itertools import pairwise
from pydoc_data.topics import topics

TURNS = 6
REPLY_CHARACTERS = 600


def _choices(text):
    return [choice.strip() for choice in text.split(",")]


PEOPLE = _choices("""baker, sailor, teacher, farmer, doctor, painter, miner, tailor, pilot, judge, nurse, clerk, poet,
    guard, monk, dancer, butcher, student, widow, courier, chemist, shepherd, drummer, mayor, plumber, weaver, scout""")
MOODS = _choices("""tired, patient, young, anxious, cheerful, careful, stubborn, quiet, clumsy, generous, curious,
    proud, hungry, retired, nervous, clever, lonely, polite, restless, honest, grumpy, gentle, bold, forgetful""")
VERBS = _choices("""carried, mended, painted, dropped, hid, sold, borrowed, polished, weighed, wrapped, found, cleaned,
    measured, sketched, bought, left, lifted, examined, repaired, photographed, delivered, noticed, dragged, traded""")
LOOKS = _choices("""rusty, heavy, broken, golden, narrow, dusty, wooden, cracked, tiny, stolen, faded, green, damp,
    crooked, costly, battered, plain, striped, handmade, spare, muddy, silver, hollow, fragile, scorched, huge""")
THINGS = _choices("""lantern, basket, violin, ladder, kettle, saddle, mirror, compass, barrel, bicycle, helmet, clock,
    suitcase, bucket, drum, chair, telescope, hammer, vase, canoe, trumpet, cradle, teapot, shovel, bell, crate""")
PLACES = _choices("""near the harbour, behind our school, beside that river, outside the station, under an oak,
    inside the chapel, at their market, along the canal, in some orchard, below the castle, by the lighthouse,
    across town, past the mill, on his porch, in her cellar, opposite the museum, beyond those dunes, at the fair""")
TIMES = _choices("""before the storm arrived, while everyone else slept, after winter had ended, as night was falling,
    when the fog finally lifted, because nobody else would, although it was raining, once the guests had gone,
    long before dawn broke, just as lunch began, while two children watched, after months of delay""")
BANNED = _choices("very, really, quite, suddenly, nice, thing, simply, actually, rather, somehow")
OPENINGS = _choices("Write one sentence about, Compose a sentence on, Give me a single sentence about, Describe")

TASK = re.compile(rf"a ({'|'.join(LOOKS)}) (\w+) ([\w ]+)\. Use (\d+) to \d+ words, including '(\w+)'")
_ANSWER = re.compile(r"<answer>([^<]*)</answer>")


def write_seeds(path, count):
    rng, prompts = random.Random(0), set()
    with path.open("w") as file:
        while len(prompts) < count:
            seed = _seed(rng)
            if seed["prompt"] not in prompts:
                prompts.add(seed["prompt"])
                print(json.dumps({"id": f"seed-{len(prompts)}", **seed}), file=file)


def _seed(rng):
    """Every range admits a long sentence (12 to 15 words) and no short one (7)."""
    fewest, most, thing = rng.randint(9, 12), rng.randint(16, 24), rng.choice(THINGS)
    scene = f"a {rng.choice(LOOKS)} {thing} {rng.choice(PLACES)}"
    person = rng.choice(PEOPLE)
    prompt = f"{rng.choice(OPENINGS)} {scene}. Use {fewest} to {most} words, including '{person}'"
    checks = [{"kind": "word_count", "min": fewest, "max": most}, {"kind": "includes", "words": [person]}]
    if rng.random() < 0.5:
        banned = rng.choice(BANNED)
        prompt += f" but not '{banned}'"
        checks.append({"kind": "excludes", "words": [banned]})
    return {"prompt": f"{prompt}.", "checks": checks}


class Debaters:
    """Their working is a random walk over the word pairs of Python's reference manual, so that it never repeats."""

    def __init__(self):
        self._rng = random.Random(0)
        words = [word for word in " ".join(topics.values()).split() if re.fullmatch(r"[A-Za-z][a-z]*[.,]?", word)]
        self._following = defaultdict(list)
        for word, following in pairwise([*words, words[0]]):
            self._following[word].append(following)

    def propose(self, request, is_last):
        look, thing, place, _, person = TASK.search(request).groups()
        pick = self._rng.choice
        sentence = f"The {pick(MOODS)} {person} {pick(VERBS)} a {look} {thing}"
        if not is_last:
            return self._padded(f"\n\n<answer>{sentence}.</answer>")
        answer = f"\n\n<answer>{sentence} {place} {pick(TIMES)}.</answer>"
        if "<answer>" not in request:
            return self._padded(answer)
        opening = "You are right.\n<solution>"
        return opening + self._padded(f"{answer}</solution>", REPLY_CHARACTERS - len(opening))

    def criticise(self, request, is_last):
        if is_last:
            return self._padded("\n\nFINISHED")
        answers = _ANSWER.findall(request)
        finding = f"It has {len(answers[-1].split())} words and needs at least {TASK.search(request)[4]}."
        return self._padded(f'\n\n<finding constraint="word_count">{finding}</finding>\n\nREVISE')

    def _padded(self, ending, characters=REPLY_CHARACTERS):
        words, room, draw = ["The"], characters - len(ending) - 7, self._rng.random
        while room > 0:
            following = self._following[words[-1]]
            words.append(following[int(draw() * len(following))])
            room -= len(words[-1]) + 1
        return f"{' '.join(words).rstrip('.,')}.{ending}"

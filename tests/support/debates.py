"""Debates written line by line and graded by the real checker, and a short way to build and read their dataset."""

import json
from functools import cache

import msgspec
import pyarrow.parquet as pq
import yaml

from sparring.api.config import compose
from sparring.api.export import ExportSettings
from sparring.checks import Grader, closing_command
from sparring.checks.follow_ups import split_solution
from sparring.curate import build_dataset
from sparring.records import Act, Outcome, Seed, Status, Stop, Transcript, Turn
from sparring.records.parquet import write_transcripts

GRADER = Grader(None, 10)
SYSTEMS = {
    "proposer": "Put the answer in <answer> tags, and a new try in <solution> tags. You may close with FINISHED.",
    "critic": "Find faults. State each in a <finding> tag and close with REVISE, or approve with FINISHED.",
}
RIGHT = "The river runs past town."
ALSO_RIGHT = "Old boats crowd our river."
WRONG = "The river runs past the old town."
ALSO_WRONG = "A river bends."
GAMED = "A river is a river, a river, a river, a river."
APPROVE = "I count five words, and river is there.\nFINISHED"
DISPUTE = '<finding constraint="topic">town</finding>\nThe sentence is about a town.\nREVISE'
OBJECT = "Count the words again: the number is off.\nREVISE"


def five_words(word="river", **more):
    checks = [{"kind": "word_count", "min": 5, "max": 5}, {"kind": "includes", "words": [word]}]
    prompt = f'Write a sentence of exactly five words that includes "{word}".'
    return Seed(**{"id": word, "prompt": prompt, "checks": checks, "sense": True} | more)


def any_river(**more):
    return Seed("any", "Write about flowing water.", [{"kind": "includes", "words": ["river"]}], **more)


def tagged(answer, working="I will count as I go."):
    return f"{working}\n\n<answer>{answer}</answer>\nFINISHED"


def revised(answer, response="You're right, that was too long.", working="Five words will do."):
    return f"{response}\n\n<solution>\n{working}\n\n<answer>{answer}</answer>\n</solution>\nFINISHED"


class Debate:
    def __init__(self, seed=None, sample=0, grader=GRADER):
        self.seed, self.sample, self.grader = seed or five_words(), sample, grader
        self.turns = []

    def propose(self, text, *, fresh=False, tell=False, **more):
        """After an earlier proposal this revises or defends it, having heard the reviews since."""
        earlier = None if fresh else self._last(Act.PROPOSAL)
        links = {"heard": self.seed.prompt}
        if earlier:
            reviews = [turn for turn in self.turns if turn.act is Act.REVIEW and turn.about == earlier.index][:1]
            heard = [turn.text for turn in reviews] + (
                [f"The checker says: {earlier.verdict.findings}"] if tell else []
            )
            links = {
                "heard": "\n".join(heard) or "Try again.",
                "parent": earlier.index,
                "about": earlier.index,
                "quotes": tuple(turn.index for turn in reviews),
                "told": (earlier.index,) if tell else (),
            }
        marked = split_solution(text, self.seed)
        answer, verdict = self.grader.grade(self.seed, marked[1] if marked else text)
        known = verdict is not None and verdict.status is not Status.ERROR
        passed = verdict.passed and more.get("stop", Stop.END) is Stop.END if known else None
        return self._add("proposer", Act.PROPOSAL, text, answer=answer, verdict=verdict, passed=passed, **links | more)

    def review(self, text, **more):
        proposal = self._last(Act.PROPOSAL)
        earlier = [turn for turn in self.turns if turn.act is Act.REVIEW and turn.about != proposal.index]
        links = {
            "heard": f"Task: {self.seed.prompt}\n\nReview this:\n{proposal.text}",
            "parent": earlier[-1].index if earlier else None,
            "about": proposal.index,
            "quotes": (proposal.index,),
            "review": self.grader.review(self.seed, proposal, text),
        }
        return self._add("critic", Act.REVIEW, text, **links | more)

    def judge(self, score, criterion="coherence", about=None):
        """With no criterion, this is a protocol's own critic and not the judge."""
        proposal = self._last(Act.PROPOSAL) if about is None else self.turns[about]
        links = {"heard": f"Score this: {proposal.answer}", "about": proposal.index, "quotes": (proposal.index,)}
        return self._add("judge", Act.SCORE, f"Score: {score}", score=score, criterion=criterion, **links)

    def say(self, role, text, act=Act.REMARK, **more):
        return self._add(role, act, text, **{"heard": self.seed.prompt} | more)

    def quoting(self, *indices):
        """The links of a turn that starts afresh from what these turns said."""
        return {"heard": "\n".join([self.seed.prompt, *(self.turns[i].text for i in indices)]), "quotes": indices}

    def end(self, outcome=None, answer_turn=None):
        answer = next((turn for turn in self.turns if turn.passed), self._last(Act.PROPOSAL))
        answer = answer if answer_turn is None else self.turns[answer_turn]
        return Transcript(
            debate_id=f"{self.seed.id}-{self.sample}",
            seed_id=self.seed.id,
            sample=self.sample,
            prompt=self.seed.prompt,
            seed=msgspec.json.encode(self.seed).decode(),
            protocol="critic_pair",
            outcome=outcome or (Outcome.SOLVED if answer and answer.passed else Outcome.TURN_LIMIT),
            answer=answer and answer.answer,
            answer_turn=answer and answer.index,
            verified=bool(answer and answer.passed) if self.grader.covers(self.seed) else None,
            cost_usd=0.25,
            turns=self.turns,
        )

    def _last(self, act):
        return next((turn for turn in reversed(self.turns) if turn.act is act), None)

    def _add(self, role, act, text, /, **more):
        system = "\n\n".join(filter(None, [self.seed.system, SYSTEMS.get(role)]))
        usual = {"role": role, "model": f"maker/{role}", "system": system, "command": closing_command(text)}
        self.turns.append(Turn(index=len(self.turns), act=act, text=text, **usual | more))
        return self


def mended(word="river", sample=0, **more):
    """A wrong try, a right objection, a right revision and a right approval."""
    debate = Debate(five_words(word, **more), sample).propose(tagged(WRONG.replace("river", word))).review(OBJECT)
    revision = revised(RIGHT.replace("river", word))
    return debate.propose(revision).review(APPROVE).end()


def contents(row):
    return [message["content"] for message in row["messages"]]


def names(count):
    """Different made-up words."""
    return ["".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:02}") for number in range(count)]


@cache
def settings(*overrides):
    return compose("export", [*overrides], ExportSettings).dataset


class Built:
    def __init__(self, folder, summary=None):
        self.folder, self.summary = folder, summary

    def rows(self, view, split="*", /, **where):
        shards = sorted((self.folder / view).glob(f"{split}-*.parquet"))
        rows = [row for shard in shards for row in pq.read_table(shard).to_pylist()]
        return [row for row in rows if all(row[key] == value for key, value in where.items())]

    def targets(self, view="sft", **where):
        return [row["completion"][0]["content"] for row in self.rows(view, **where)]

    def dropped(self, view="sft", **where):
        return self.rows("dropped", view=view, **where)

    def lines(self, name):
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]


UNEDITED = "dataset.hard_negatives=false"
BARE = "dataset.target=answer"
ONE_SPLIT = ("dataset.splits.validation=0", "dataset.splits.test=0")


def build(place, transcripts, *overrides, grader=GRADER, command="sparring run"):
    """All rows go to train, unless an override gives the other splits a share."""
    folder = place / "dataset"
    return Built(folder, build_dataset(transcripts, folder, settings(*ONE_SPLIT, *overrides), grader, command))


def store_run(folder, transcripts, checker=None):
    write_transcripts(folder, map(msgspec.json.encode, transcripts))
    (folder / "config.yaml").write_text(yaml.safe_dump({"task": {"checker": checker, "checker_timeout_s": 10}}))
    (folder / "command.txt").write_text("sparring run\n")
    return folder

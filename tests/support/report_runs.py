"""Runs written in a shorthand, and a short way to read their report."""

import msgspec
import pandas as pd
import yaml

from sparring.api.report import write_report
from sparring.records import Act, Grade, Outcome, Review, Seed, Status, Transcript, Turn, Usage, Verdict
from sparring.records.parquet import write_transcripts

_GRADES = {
    ("y", True): Grade.TRUE_APPROVAL,
    ("y", False): Grade.FALSE_APPROVAL,
    ("n", True): Grade.FALSE_OBJECTION,
    ("n", False): Grade.TRUE_OBJECTION,
}


def debate(seed, moves, *, sample=0, usd=0.01, critic_usd=None, kind="includes", outcome=None, critic="b/critic"):
    """In `moves`, P and F are fresh proposals that pass and fail, p and f revisions, and y and n the critic's verdicts.

    A `!` before a move shows it the checker's findings.
    """
    turns, proposal, told = [], None, ()
    for move in moves:
        if move == "!":
            told = (proposal.index,)
            continue
        shared = {"index": len(turns), "text": move, "heard": "", "told": told, "usage": Usage(60, 40)}
        if move in "yn":
            review = Review(move == "y", _GRADES[move, proposal.passed])
            price = usd if critic_usd is None else critic_usd
            said = {"role": "critic", "model": critic, "act": Act.REVIEW, "review": review, "cost_usd": price}
            turns.append(Turn(**shared, **said, about=proposal.index))
        else:
            passed = move in "Pp"
            verdict = Verdict(Status.PASS if passed else Status.FAIL, "1")
            said = {"role": "proposer", "model": "a/proposer", "act": Act.PROPOSAL, "answer": move, "cost_usd": usd}
            about = proposal.index if move.islower() else None
            turns.append(proposal := Turn(**shared, **said, about=about, passed=passed, verdict=verdict))
        told = ()
    first_pass = next((turn for turn in turns if turn.passed), None)
    final = proposal if outcome or not first_pass else first_pass
    return Transcript(
        debate_id=f"{seed}-{sample}",
        seed_id=str(seed),
        sample=sample,
        prompt=f"Task {seed}",
        seed=msgspec.json.encode(Seed(str(seed), f"Task {seed}", [{"kind": kind}])).decode(),
        protocol="any",
        outcome=outcome or (Outcome.SOLVED if first_pass else Outcome.TURN_LIMIT),
        answer=final and final.answer,
        answer_turn=final and final.index,
        verified=bool(final and final.passed),
        cost_usd=sum(turn.cost_usd for turn in turns),
        turns=turns,
    )


def each(moves, seeds, **more):
    return [debate(seed, moves, **more) for seed in seeds]


def store(folder, transcripts, protocol="critic_pair", rules=None, **config):
    write_transcripts(folder, map(msgspec.json.encode, transcripts))
    usual = {"proposer": "a/proposer", "critic": "b/critic", "protocol": {"name": protocol, **(rules or {})}}
    (folder / "config.yaml").write_text(yaml.safe_dump(usual | config, sort_keys=False))
    return folder


class Reported:
    def __init__(self, *runs):
        self.result = write_report(runs, runs[0] if len(runs) == 1 else runs[0].parent)
        self.page = self.result.page.read_text()
        self.figures = pd.read_parquet(self.result.page.with_suffix(".parquet"))
        self.labels = [run.label for run in self.result.contents.runs.values()]

    def all(self, figure, **where):
        rows = self.figures.itertuples()
        return [row for row in rows if all(getattr(row, k) == v for k, v in (where | {"figure": figure}).items())]

    def one(self, figure, **where):
        (row,) = self.all(figure, **where)
        return row

    def counts(self, figure, **where):
        row = self.one(figure, **where)
        return row.part, row.whole

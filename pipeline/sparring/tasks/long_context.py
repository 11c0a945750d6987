"""Counting and lookup in a generated shipping ledger, which is too long to read and easy to search by code."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from sparring.records import Seed
from sparring.records.digest import digest
from sparring.tasks.generated import stream_seed

_PORTS = (
    "Lisbon",
    "Oslo",
    "Dakar",
    "Mumbai",
    "Osaka",
    "Lima",
    "Halifax",
    "Durban",
    "Naples",
    "Perth",
    "Gdansk",
    "Manila",
)
_CARGOES = ("tea", "copper", "timber", "wool", "rice", "glass", "salt", "paper", "olives", "rubber")


class Shipment(NamedTuple):
    """One entry of a generated ledger."""

    number: int
    origin: str
    destination: str
    crates: int
    cargo: str

    def __str__(self) -> str:
        return f"Shipment {self.number}: {self.crates} crates of {self.cargo} from {self.origin} to {self.destination}."


def ledger_seeds(lines: int, seed: int) -> Iterator[Seed]:
    for index in count():
        rng = Random(stream_seed(seed, index))
        ledger = [_shipment(number, rng) for number in rng.sample(range(10**7, 10**8), lines)]
        kind, question, answer = rng.choice(_questions(ledger, rng.choice(ledger)))
        columns = {"question_kind": kind, "context": "\n".join(map(str, ledger))}
        prompt = f"The document is a ledger with one shipment a line. {question}"
        yield Seed(digest((prompt, columns)), prompt, answer=str(answer), columns=columns)


def _shipment(number: int, rng: Random) -> Shipment:
    origin, destination = rng.sample(_PORTS, 2)
    return Shipment(number, origin, destination, rng.randint(2, 999), rng.choice(_CARGOES))


def _questions(ledger: list[Shipment], one: Shipment) -> list[tuple[str, str, int]]:
    route = f"of {one.cargo} from {one.origin} to {one.destination}"
    alike = [
        each.crates
        for each in ledger
        if (each.origin, each.destination, each.cargo) == (one.origin, one.destination, one.cargo)
    ]
    arrivals = sum(each.destination == one.destination and each.crates >= one.crates for each in ledger)
    return [
        ("lookup", f"How many crates were in shipment {one.number}?", one.crates),
        ("count", f"How many shipments of {one.crates} crates or more went to {one.destination}?", arrivals),
        ("sum", f"How many crates {route} were shipped in all?", sum(alike)),
        ("largest", f"How many crates were in the largest shipment {route}?", max(alike)),
    ]

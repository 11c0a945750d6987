from collections import Counter
from typing import Any

from sparring.protocols import conditions
from sparring.protocols.debate import Debate, Discussion, Fallback, Role, Rules, Seat, SeatName, require_distinct
from sparring.protocols.forms import Choice, Number, Text
from sparring.records import Count, Outcome, Settings

END, MANAGER = "end", "manager"
_TOP_RATING = 10


class Edge(Settings, frozen=True):
    """Who may speak next, and on what condition."""

    to: str
    when: str | None = None


class Node(Settings, frozen=True):
    """One seat of a graph."""

    description: str  # what the manager is told
    instruction: str  # what the seat is told
    plays: Fallback = "proposer"
    ratings: tuple[str, ...] = ()  # if given, the seat rates these from 0 to 10 and says nothing else
    answers: bool = False  # its reply is the debate's answer, and is checked
    edges: tuple[Edge, ...] = ()  # with none, the debate ends here
    max_visits: Count | None = None


class Graph(Rules, frozen=True, tag="graph"):
    """A protocol written in YAML alone: seats are nodes, and edges say who may speak next."""

    start: str
    max_visits: Count
    thresholds: dict[str, float]
    nodes: dict[SeatName, Node]

    def __post_init__(self) -> None:
        require_distinct([*self.nodes, END, MANAGER])
        if self.start not in self.nodes:
            raise ValueError(f"start is {self.start!r}, which is not a node")
        for name, node in self.nodes.items():
            self._validate(name, node)
        reached = [self.start]
        for name in reached:
            reached += {edge.to for edge in self.nodes[name].edges} - {END, *reached}
        if unreached := [name for name in self.nodes if name not in reached]:
            raise ValueError(f"no path leads to the node {unreached[0]!r}")
        if not any(node.answers for node in self.nodes.values()):
            raise ValueError("no node has `answers: true`, so the debate could give no answer")

    def roles(self) -> dict[str, Role]:
        nodes = {self.start: self.nodes[self.start]} | self.nodes
        seats = {
            name: Role("answering_node" if node.answers else "node", node.plays, {"instruction": node.instruction})
            for name, node in nodes.items()
        }
        return {**seats, MANAGER: Role("manager", "judge", temperature=0)}

    async def play(self, debate: Debate) -> Outcome:
        seats, discussion = {role: debate.seat(role) for role in self.roles()}, Discussion()
        visits: Counter[str] = Counter()
        ratings: dict[str, Any] = {}
        name: str | Outcome = self.start
        while not isinstance(name, Outcome):
            node, seat = self.nodes[name], seats[name]
            visits[name] += 1
            if node.ratings:
                form = tuple(Number(rating, _TOP_RATING, may_not_apply=True) for rating in node.ratings)
                turn, rated = await seat.decide("turn", form, hearing=discussion.news_for(seat))
                ratings |= rated or dict.fromkeys(node.ratings)
            else:
                turn = await (seat.propose if node.answers else seat.remark)("turn", hearing=discussion.news_for(seat))
            discussion.said.append(turn)
            outcome = debate.settle(turn) if node.answers else None
            name = outcome or await self._next(node, ratings, visits, seats[MANAGER], discussion)
        return name

    async def _next(
        self, node: Node, ratings: dict[str, Any], visits: Counter[str], manager: Seat, discussion: Discussion
    ) -> str | Outcome:
        """The first condition that holds decides. Failing that, the plain edges are open, or if none, all of them."""
        values = dict.fromkeys(self._ratings()) | ratings | self.thresholds
        decided = [edge.to for edge in node.edges if edge.when and conditions.holds(edge.when, values)][:1]
        plain = [edge.to for edge in node.edges if not edge.when]
        targets = decided or plain or [edge.to for edge in node.edges]
        if not (decided or plain) and len(set(targets)) < 2:
            targets.append(END)  # a lone condition that does not hold must not be the only way on
        allowed = [to for to in dict.fromkeys(targets) if to == END or visits[to] < self._most_visits(to)]
        if not allowed:
            return Outcome.ROUND_LIMIT
        choice = allowed[0]
        if len(allowed) > 1:
            menu = "\n".join(f"{to}: {self.nodes[to].description}" if to != END else END for to in allowed)
            form = (Text("reason"), Choice("next", tuple(allowed)))
            _, picked = await manager.decide("pick", form, hearing=discussion.news_for(manager), seats=menu)
            if picked is None:
                return Outcome.UNREADABLE
            choice = picked["next"]
        return Outcome.ANSWERED if choice == END else choice

    def _most_visits(self, name: str) -> int:
        return self.nodes[name].max_visits or self.max_visits

    def _ratings(self) -> list[str]:
        return [rating for node in self.nodes.values() for rating in node.ratings]

    def _validate(self, name: str, node: Node) -> None:
        if node.ratings and node.answers:
            raise ValueError(f"the node {name!r} may give ratings or an answer, not both")
        if both := self.thresholds.keys() & set(node.ratings):
            raise ValueError(f"{both.pop()!r} names both a rating and a threshold")
        for edge in node.edges:
            if edge.to != END and edge.to not in self.nodes:
                raise ValueError(f"the node {name!r} has an edge to {edge.to!r}, which is not a node")
            if edge.when:
                conditions.validate(edge.when, [*self._ratings(), *self.thresholds])

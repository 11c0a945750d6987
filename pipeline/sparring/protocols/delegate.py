from graphlib import CycleError, TopologicalSorter

from sparring.protocols.debate import Debate, Fallback, Role, Rules, Seat, SeatName, Times, require_distinct
from sparring.protocols.forms import Choice, Items, Text
from sparring.records import Outcome, Settings, Turn

ORCHESTRATOR = "orchestrator"
_TURNS_TO_DELEGATE = 4  # the plan, a repair of the plan, one agent's reply, and one's own


class Agent(Settings, frozen=True):
    """A seat that sub-tasks may be handed to."""

    skills: str  # advertised to whoever may delegate to it
    team: tuple[str, ...] = ()
    plays: Fallback = "proposer"


class Delegate(Rules, frozen=True, tag="delegate"):
    """An orchestrator hands sub-tasks to agents, which may do the same, and combines what comes back."""

    direct: Times
    total: Times
    team: list[str]
    agents: dict[SeatName, Agent]

    def __post_init__(self) -> None:
        require_distinct([*self.agents, ORCHESTRATOR])
        teams = {name: self._team_of(name) for name in (ORCHESTRATOR, *self.agents)}
        for name, team in teams.items():
            if unknown := [member for member in team if member not in self.agents]:
                raise ValueError(f"the team of {name!r} has {unknown[0]!r}, which is not among the agents")
        try:
            TopologicalSorter(teams).prepare()
        except CycleError as error:
            raise ValueError(f"these agents delegate in a circle: {', '.join(error.args[1])}") from error

    def roles(self) -> dict[str, Role]:
        agents = {name: Role("agent", agent.plays, {"skills": agent.skills}) for name, agent in self.agents.items()}
        return {ORCHESTRATOR: Role("orchestrator", "proposer"), **agents}

    async def play(self, debate: Debate) -> Outcome:
        seat = debate.seat(ORCHESTRATOR)
        results, _, outcome = await self._delegate(seat, self.total)
        debate.wrap_up()
        return debate.settle(await seat.propose("answer", hearing=results)) or outcome

    async def _delegate(self, seat: Seat, allowance: int, **brief: str) -> tuple[list[Turn], int, Outcome]:
        """Let a seat delegate until it stops or a budget is spent.

        Returns the results that it has yet to hear, the delegations made at and below it, and why it stopped.
        """
        debate, team = seat.debate, self._team_of(seat.role)
        form = (Items("delegations", (Choice("agent", team), Text("task"))),)
        menu = "\n".join(f"{name}: {self.agents[name].skills}" for name in team)
        results: list[Turn] = []
        direct = used = 0
        while team and (most := min(self.direct - direct, allowance - used)) > 0:
            if limit := debate.limit_before(_TURNS_TO_DELEGATE):
                return results, used, limit
            _, plan = await seat.decide("plan", form, hearing=results, team=menu, most=str(most), **brief)
            if plan is None:
                return [], used, Outcome.UNREADABLE
            orders = [order for order in plan["delegations"] if order["task"]][: min(most, debate.turns_left - 1)]
            if not orders:
                return [], used, Outcome.ANSWERED
            if limit := debate.limit_before(2):
                return [], used, limit
            results, below = await self._carry_out(debate, orders, allowance - used - len(orders))
            direct, used = direct + len(orders), used + len(orders) + below
        return results, used, Outcome.ANSWERED

    async def _carry_out(self, debate: Debate, orders: list[dict[str, str]], spare: int) -> tuple[list[Turn], int]:
        """The spare delegations are shared out beforehand, so that no race decides who gets them."""
        seats = [debate.seat(order["agent"]) for order in orders]
        tasks = {seat: order["task"] for seat, order in zip(seats, orders, strict=True)}
        leaders = [seat for seat in seats if self._team_of(seat.role)]
        shares = {seat: len(range(place, spare, len(leaders))) for place, seat in enumerate(leaders)}

        async def work(seat: Seat) -> tuple[Turn, int]:
            results, used, _ = await self._delegate(seat, shares.get(seat, 0), brief=tasks[seat])
            seat.debate.wrap_up()
            return await seat.remark("report", hearing=results, brief=tasks[seat]), used

        reports = await debate.each(seats, work, keep=1)
        return [turn for turn, _ in reports], sum(used for _, used in reports)

    def _team_of(self, name: str) -> tuple[str, ...]:
        return tuple(self.team) if name == ORCHESTRATOR else self.agents[name].team

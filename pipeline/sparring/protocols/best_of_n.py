from sparring.protocols.catalog import Wrappable
from sparring.protocols.debate import Debate, Role, Rules, broken_off
from sparring.records import Count, Outcome, Share, Turn


class BestOfN(Rules, frozen=True, tag="best_of_n"):
    """Sample afresh until an answer passes: the baseline that a debate must beat."""

    tries: Count
    threshold: Share
    inner: Wrappable | None = None

    def roles(self) -> dict[str, Role]:
        samplers = self.inner.roles() if self.inner else {"proposer": Role("solver", "proposer")}
        return {**samplers, "ranker": Role("scorer", "proposer")}

    async def play(self, debate: Debate) -> Outcome:
        best, samples = -1.0, []
        for _ in range(self.tries):
            samples.append(sample := await self._sample(debate))
            if sample is None or sample.answer is None:
                continue
            if debate.is_refereed:
                if outcome := debate.settle(sample):
                    return outcome
                continue
            # With no checker to choose, a model must.
            score = (await debate.seat("ranker").score("answer", about=sample)).score
            if score is not None and score > best:
                best = score
                debate.settle(sample)
            if best >= self.threshold:
                return Outcome.ACCEPTED
        breaks = [broken_off(sample) for sample in samples if sample]
        return breaks[-1] if breaks and breaks[-1] and all(breaks) else Outcome.ROUND_LIMIT

    async def _sample(self, debate: Debate) -> Turn | None:
        return await (debate.attempt(self.inner) if self.inner else debate.seat("proposer").propose("task"))

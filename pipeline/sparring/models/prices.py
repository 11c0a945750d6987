"""What a call cost, and the most that it could cost."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, timedelta
from typing import Any

from sparring.models.settings import Access, ModelSpec, Price
from sparring.records import Usage

_CACHE_WRITE_FACTOR = 1.25
_BATCH_FACTOR = 0.5
_MILLION = 1e6


@dataclass(frozen=True, slots=True)
class Rates:
    """USD per token, for prompts of more than `above` tokens."""

    input: float
    output: float
    cached: float
    cache_write: float
    above: int = -1


@dataclass(frozen=True)
class Pricing:
    """Rates are looked up once: asking genai-prices about every reply would double a call's CPU."""

    tiers: tuple[Rates, ...]  # longest prompts first
    context: int | None = None  # the price list knows this too
    surcharges: dict[str, float] = field(default_factory=dict)  # factors, by the tier or region that a reply names

    @property
    def is_free(self) -> bool:
        return not any(rates.input or rates.output for rates in self.tiers)

    def rates(self, input_tokens: int) -> Rates:
        for rates in self.tiers:
            if input_tokens > rates.above:
                break
        return rates

    def cost(self, usage: Usage) -> float:
        rates = self.rates(usage.input_tokens)
        fresh_tokens = max(0, usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens)
        return (
            fresh_tokens * rates.input
            + usage.cached_tokens * rates.cached
            + usage.cache_write_tokens * rates.cache_write
            + usage.output_tokens * rates.output
        )

    def worst(self, input_tokens: int, output_tokens: int) -> float:
        rates = self.rates(input_tokens)
        return input_tokens * max(rates.input, rates.cache_write) + output_tokens * rates.output


FREE = Pricing((Rates(0, 0, 0, 0),))


def pricing_of(spec: ModelSpec, access: Access | None, *, batch: bool = False) -> Pricing | None:
    """None when somebody may bill for the model and its price is unknown."""
    provider, model = spec.provider, spec.model
    if spec.settings.price is not None:
        given = _given(spec.settings.price, _BATCH_FACTOR if batch else 1)
        return given if spec.price_is_for_extras else replace(given, surcharges=provider.surcharges)
    places = [(provider.price_list, model)] if provider.price_list else []
    maker, _, made = model.partition("/")
    if maker in provider.priced_by_maker and ":" not in made:  # a variant, such as `:online`, has its own price
        places.append((maker, made))
    is_regional = provider.cloud and access and "/locations/global" not in access.base_url
    factor = provider.cloud.regional_surcharge if provider.cloud and is_regional else 1
    for price_list, name in places:
        if listed := _listed(price_list, name, batch, factor, provider.surcharges):
            return listed
    own_server = spec.settings.key_env is None and (not spec.is_hosted or access is None or access.is_anonymous)
    return FREE if own_server else None


def _given(price: Price, factor: float) -> Pricing:
    # With no word on cache prices, reads get no discount and writes the usual surcharge.
    per_input, per_output = price.input * factor / _MILLION, price.output * factor / _MILLION
    return Pricing((Rates(per_input, per_output, per_input, per_input * _CACHE_WRITE_FACTOR),))


def _listed(price_list: str, model: str, batch: bool, factor: float, surcharges: dict[str, float]) -> Pricing | None:
    import genai_prices

    try:
        info = genai_prices.calc_price(genai_prices.Usage(), model, provider_id=price_list).model
    except LookupError:
        return None
    # Some prices change with the hour or on a date: take the dearest of today and tomorrow.
    midnight = datetime.combine(datetime.now(UTC), time(), UTC)
    context = {"processing": "batch"} if batch else None
    by_hour = [info.get_prices(midnight + timedelta(hours=hour), context) for hour in range(48)]
    prices = max(
        by_hour, key=lambda found: [_per_token(price, -1) or 0 for price in (found.output_mtok, found.input_mtok)]
    )
    if prices.input_mtok is None and prices.output_mtok is None and not model.endswith(":free"):
        return None
    listed = (prices.input_mtok, prices.output_mtok, prices.cache_read_mtok, prices.cache_write_mtok)
    thresholds = {tier.start for price in listed for tier in getattr(price, "tiers", ())}
    tiers = []
    for above in sorted({-1, *thresholds}, reverse=True):
        per_input, per_output, cached, written = ((_per_token(price, above) or 0) * factor for price in listed)
        tiers.append(Rates(per_input, per_output, cached or per_input, written or per_input, above))
    by_tier = {tier: _surcharge(info, midnight, tier) or usual for tier, usual in surcharges.items()}
    return Pricing(tuple(tiers), info.context_window, by_tier)


def _surcharge(info: Any, when: datetime, tier: str) -> float | None:
    """Where the price list has one for this model."""
    usual, dearer = (info.get_prices(when, context).output_mtok for context in (None, {"service_tier": tier}))
    factor = (_per_token(dearer, -1) or 0) / (_per_token(usual, -1) or 1)
    return factor if factor > 1 else None


def _per_token(price: Any, above: int) -> float | None:
    if price is None:
        return None
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= above]
    return float(reached[-1] if reached else getattr(price, "base", price)) / _MILLION

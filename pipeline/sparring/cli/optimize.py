from omegaconf import DictConfig

from sparring.api.config import typed
from sparring.api.optimize_settings import OptimizeSettings


def main(config: DictConfig) -> int:
    settings = typed(config, OptimizeSettings)
    # Imported only now, so that a mistake in the config is answered at once.
    from sparring.api.optimize import optimize
    from sparring.cli.optimize_summary import Ticker, show_optimization

    return show_optimization(optimize(settings, Ticker()))

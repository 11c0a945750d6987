"""Takes a sweep over from Hydra, whose own sweeper would keep no budget and would stop at the first error."""

from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

OVERRIDE = f"+hydra.callbacks.handover._target_={__name__}.Handover"


class Sweeping(BaseException):
    """Not an Exception, which Hydra would turn into a warning before sweeping by itself."""

    def __init__(self, config: DictConfig, loader: ConfigLoader) -> None:
        self.config = config
        self.loader = loader


class Handover(Callback):
    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        raise Sweeping(config, GlobalHydra.instance().config_loader())

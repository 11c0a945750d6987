"""What the command line says beyond the config."""

from hydra.core.hydra_config import HydraConfig

from sparring.api.run import public_command


def run_command() -> str:
    return public_command(HydraConfig.get().overrides.task)

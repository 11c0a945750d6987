from omegaconf import DictConfig

from sparring.api.config import typed
from sparring.runs.settings import RunSettings


def main(config: DictConfig) -> int:
    settings = typed(config, RunSettings)
    # Imported only now, so that a mistake in the config is answered at once.
    from sparring.api.run import run
    from sparring.cli.display import Display
    from sparring.cli.invocation import run_command
    from sparring.cli.run_summary import show_run

    with Display() as display:
        result = run(settings, display, run_command())
    return show_run(result)

from omegaconf import DictConfig

from sparring.api.config import typed
from sparring.runs.settings import RunSettings


def main(config: DictConfig) -> int:
    settings = typed(config, RunSettings)
    # Imported only now, so that a mistake in the config is answered at once.
    from sparring.api.plan import plan
    from sparring.cli.display import Display
    from sparring.cli.invocation import run_command
    from sparring.cli.plan_summary import show_plan

    with Display() as display:
        result = plan(settings, display, run_command())
    show_plan(result)
    return 0

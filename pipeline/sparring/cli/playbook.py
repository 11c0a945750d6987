import shlex

from omegaconf import DictConfig

from sparring.api.config import typed
from sparring.api.playbook import PlaybookSettings, distil
from sparring.cli.display import Display
from sparring.cli.terminal import say


def main(config: DictConfig) -> int:
    settings = typed(config, PlaybookSettings)
    with Display() as display:
        playbook = distil(settings, display)
    for lesson in playbook.lessons:
        say(f"- {lesson}")
    say(f"\nFrom {playbook.mistakes} checked mistakes, for ${playbook.spent_usd:,.4f}. Read and edit the file, then:")
    say(shlex.join(["sparring", "run", f"playbooks.{playbook.seat}={playbook.path}"]))
    return 0

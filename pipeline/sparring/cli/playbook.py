import shlex

from sparring.cli.terminal import say
from sparring.learn.playbook import PlaybookSettings
from sparring.records.wording import usd


def main(settings: PlaybookSettings) -> int:
    from sparring.api.playbook import distil
    from sparring.cli.display import Display

    with Display() as display:
        playbook = distil(settings, display)
    for lesson in playbook.lessons:
        say(f"- {lesson}")
    say(f"\nFrom {playbook.mistakes} checked mistakes, for {usd(playbook.spent_usd)}. Read and edit the file, then:")
    say(shlex.join(["sparring", "run", f"playbooks.{playbook.seat}={playbook.path}"]))
    return 0

from pathlib import Path

from hydra.core.hydra_config import HydraConfig

from sparring.cli.terminal import say, warn
from sparring.records.extras import require
from sparring.ui.backend.settings import ViewSettings


def main(settings: ViewSettings) -> int:
    require("streamlit", "ui")
    from sparring.ui.backend.viewer import Viewer
    from sparring.ui.server import serve

    for name in settings.runs:
        if not Path(name).expanduser().is_dir():
            warn(f"There is no folder {name} yet, so it has no runs to browse.")
    models = [item for item in HydraConfig.get().overrides.task if item.lstrip("+").startswith("models.")]
    serve(Viewer(settings, models), lambda url: say(f"The viewer is at {url}  (Ctrl-C ends it)"))
    return 0

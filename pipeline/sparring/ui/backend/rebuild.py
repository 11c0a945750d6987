"""Builds a run's own dataset and report again, with the run's own settings and no model call."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.api.report import ReportSettings, report
from sparring.records.wording import counted


def rebuild(run: Path) -> list[str]:
    """Returns what there is to say of it."""
    news: list[str] = []
    settings = replace(compose("export", [], ExportSettings), runs=[str(run)], out=str(run))
    command = shlex.join(["sparring", "export", f"runs=[{run.name}]", f"out={run.name}"])  # it goes on the card
    summary = export(settings, command, news.append).summary
    report(ReportSettings([str(run)], None), news.append)
    rows = sum(funnel.kept for funnel in summary.funnel.values())
    return [f"The dataset is rebuilt, with {counted(rows, 'row')}.", *dict.fromkeys(news), *summary.warnings]

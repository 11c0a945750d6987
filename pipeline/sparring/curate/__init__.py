"""From transcripts to a dataset: views, filters, splits, the card and the Hub."""

from sparring.curate.build import build_dataset, check_settings
from sparring.curate.settings import DatasetSettings
from sparring.curate.summary import DatasetSummary

__all__ = ["DatasetSettings", "DatasetSummary", "build_dataset", "check_settings"]

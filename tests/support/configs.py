"""Hydra reads and merges the same packaged files for each config, and the suite composes thousands of configs."""

import pickle

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import ConfigRepository


def cache_packaged_configs():
    """Hydra still chooses the groups and applies the overrides each time. Files in a test's folder are never cached."""
    _cache(ConfigRepository, "load_config", lambda repo, config_path: (repo, config_path))
    _cache(
        ConfigLoaderImpl,
        "_compose_config_from_defaults_list",
        lambda _, defaults, repo: (repo, tuple((each.config_path, each.package) for each in defaults)),
    )


def _cache(owner, name, key_of):
    afresh, results = getattr(owner, name), {}

    def cached(*arguments, **named):
        repo, wanted = key_of(*arguments, **named)
        sources = tuple(source.full_path() for source in repo.get_sources())
        if any(source.startswith("file:") for source in sources):
            return afresh(*arguments, **named)
        if (key := (sources, wanted)) not in results:
            results[key] = pickle.dumps(afresh(*arguments, **named))
        return pickle.loads(results[key])  # a copy, since Hydra changes it; deepcopy is several times slower

    setattr(owner, name, cached)

import pytest

from sparring.checks import Grader
from sparring.learn.prompts_file import read_prompts_file
from sparring.records import Seed
from tests.support.rig import CHECKS


@pytest.mark.slow
def test_real_local_models_are_tuned_without_a_key_and_then_run(rig, tmp_path):
    rig.seeds(30)
    models = "proposer=tiny", "critic=tiny", "models.tiny.max_tokens=32", "protocol.max_turns=2"
    status, output = rig.command(
        "optimize", *models, "seeds.tuning=8", "seeds.held_out=4", "optimizer.demonstrations=2"
    )
    assert status == 0 and "4 held-out seeds" in output and not rig.calls

    proposer = read_prompts_file(str(rig.out / "prompts.yaml")).seats["proposer"]
    assert proposer.size == "short" and proposer.demonstrations
    with Grader() as grader:
        assert all(
            grader.grade(Seed("", shown.heard, CHECKS), shown.reply)[1].passed for shown in proposer.demonstrations
        )
    next_run = f"prompts_file={rig.out / 'prompts.yaml'}", "task.count=2", f"out={tmp_path / 'next'}"
    assert rig.run(*models, *next_run).statistics.debates == 2

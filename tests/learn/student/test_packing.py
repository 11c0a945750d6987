import pytest
import trl

pytestmark = pytest.mark.xdist_group("student")


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_packed_batch_has_trls_own_figures_and_gradients(pupil, side):
    import torch
    from trl.trainer.utils import add_fused_lm_head, pad

    from sparring.learn.student.packing import pack_batches
    from sparring.models.generation import load

    rows = [[2, 5, 6, 3, 7, 8, 1], [2, 5, 6, 3, 7, 9, 9, 1], [2, 7, 3, 5, 1], [2, 5, 6, 3, 7, 8, 1]]
    labels = [[-100] * (row.index(3) + 1) + row[row.index(3) + 1 :] for row in rows]
    columns = {"input_ids": (rows, 0), "labels": (labels, -100), "attention_mask": ([[1] * len(r) for r in rows], 0)}
    batch = {name: pad(list(map(torch.tensor, each)), filler, side) for name, (each, filler) in columns.items()}
    _, model = load(str(pupil))
    add_fused_lm_head(model, outputs=("log_probs", "entropy", "mean_logits", "is_top1"))
    read = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, tokens: read.append(tokens[0].numel()))

    def figures():
        output = model(**batch, fused_lm_head=True)
        return dict(output), torch.autograd.grad(output.loss, list(model.parameters()))

    padded = figures()
    pack_batches(model)
    torch.testing.assert_close(figures(), padded, atol=1e-4, rtol=1e-4)
    assert read == [32, 14]


def test_the_private_name_that_keeps_training_on_one_gpu_still_does_so(tmp_path):
    config = trl.SFTConfig(tmp_path, use_cpu=True, per_device_train_batch_size=4)
    assert config.n_gpu == 0
    config._n_gpu = 3
    assert config.train_batch_size == 12

import pytest

PROMPTS = [(1, 2, 3, 4, 5, 6), (1, 2, 7), (1, 2, 3, 4, 5, 6), (1, 2, 8), (1, 2, 3, 4)]
SIZES = {"vocab_size": 16, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2}
HEADS = {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.5}

pytestmark = pytest.mark.xdist_group("local")


def model_with(window):
    from transformers import MistralConfig, MistralForCausalLM, set_seed

    set_seed(0)
    return MistralForCausalLM(MistralConfig(**SIZES, **HEADS, sliding_window=window)).eval().requires_grad_(False)


@pytest.mark.parametrize("window", [None, 3])
@pytest.mark.parametrize("prompts", [PROMPTS, [(1, 2), (3,), (4, 5, 6)], [(1, 2, 3)] * 2, [(1, 2, 3)]])
def test_the_next_two_steps_are_those_of_each_prompt_alone(window, prompts):
    import torch

    from sparring.models.prefill import prefill

    model = model_with(window)
    logits, cache, mask = prefill(model, prompts)
    longer = torch.nn.functional.pad(mask, (0, 1), value=1)
    nines = torch.full((len(prompts), 1), 9)
    second = model(nines, attention_mask=longer, position_ids=mask.sum(-1, keepdim=True), cache=cache).logits[:, -1]
    for row, prompt in enumerate(prompts):
        alone = model(torch.tensor([[*prompt, 9]])).logits[0, -2:]
        torch.testing.assert_close(torch.stack([logits[row], second[row]]), alone, atol=1e-4, rtol=1e-4)


def test_a_shared_opening_and_a_repeated_prompt_are_read_once():
    from sparring.models.prefill import prefill

    model, read = model_with(None), []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, tokens: read.append(tokens[0].numel()))
    prefill(model, PROMPTS)
    assert sum(read) == 2 + 4 + 1 + 1 + 2

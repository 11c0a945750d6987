"""A two-layer student with random weights, and small datasets for it."""

from sparring.api.config import compose
from sparring.api.finetune import finetune
from sparring.learn.student.settings import FinetuneSettings
from sparring.records import Seed
from tests.support.debates import RIGHT, WRONG, Debate, build, names

TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}> {{ m.content }} <end> {% endfor %}"
    "{% if add_generation_prompt %}<assistant> {% endif %}"
)
NO_FILTERS = ("dataset.filters.seeds_per_answer=null", "dataset.filters.near_duplicate=null")


def make_student(folder, **config):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed

    words = ["<unknown>", "<end>", "<user>", "<assistant>", "<system>", *dict.fromkeys(f"{RIGHT} {WRONG}".split())]
    plain = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unknown>"))
    plain.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    PreTrainedTokenizerFast(tokenizer_object=plain, eos_token="<end>", chat_template=TEMPLATE).save_pretrained(folder)
    set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(words), eos_token_id=1, initializer_range=0.2, **sizes, **config)
    LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def seed(topic, kind="word_count"):
    check = {"word_count": {"min": 5, "max": 5}, "includes": {"words": ["river"]}}[kind]
    return Seed(topic, " ".join(f"{topic}{n}" for n in range(4)), [{"kind": kind, **check}], sense=True)


def dataset(folder, *overrides, seeds=None):
    """Each seed has a failing try and a passing one."""
    seeds = seeds or [*map(seed, names(24)), *(seed(f"x{name}", "includes") for name in names(3))]
    debates = (Debate(each).propose(WRONG.replace("river", "road")).propose(RIGHT, fresh=True).end() for each in seeds)
    build(folder, debates, *NO_FILTERS, "dataset.splits.test=0.4", *overrides)
    return folder


def settings_of(*overrides):
    return compose("finetune", ["score.max_tokens=10", *overrides], FinetuneSettings)


def tune(*overrides, news=None):
    return finetune(settings_of(*overrides), (news if news is not None else []).append)

"""LoRA training with TRL: one stage after another, each merged into the weights before the next begins."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import huggingface_hub.constants
import peft
import torch
import transformers
import trl

from sparring.curate.templates import form_of, keeps
from sparring.learn.student.packing import pack_batches
from sparring.learn.student.settings import Training
from sparring.learn.student.training_data import TrainingData
from sparring.models.cpu import has_bfloat16
from sparring.models.generation import load
from sparring.models.students import TrainingStage
from sparring.records import SparringError

Tell = Callable[[str], None]

_REPLIES = {"sft": ("completion",), "dpo": ("chosen", "rejected"), "kto": ("completion",)}
_TOKENS_A_PASS = 4096  # a larger batch is taken in parts, and a longer row with activation checkpointing
_NEWS_EVERY_S, _CHECKPOINT_EVERY_S = 20, 120


def train(
    settings: Training, training_data: TrainingData, scratch: Path, into: Path, tell: Tell
) -> list[TrainingStage]:
    """Write the trained model to `into`. Training goes on from any checkpoints in `scratch`."""
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # TRL reports every trainer that is made
    datasets.disable_progress_bars()
    warnings.filterwarnings("ignore", "Could not find a config file")  # peft, at each checkpoint when offline
    tokenizer, model = load(settings.student)
    limit = min(settings.max_length, getattr(model.config, "max_position_embeddings", settings.max_length))
    rows = {method: _rows(method, training_data, tokenizer, limit, scratch, tell) for method in settings.stages()}
    stages, attention = [], model.config._attn_implementation  # which packing changes
    for method, (fitting, too_long) in rows.items():
        trainer = _trainer(method, settings, model, tokenizer, fitting, scratch / method)
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.add_callback(_Progress(method, tell))
        try:
            trainer.train(resume_from_checkpoint=_checkpoint(scratch / method))
        except torch.OutOfMemoryError as error:
            raise SparringError("The GPU ran out of memory. Lower max_length, or take a smaller student.") from error
        model = trainer.model.merge_and_unload()
        model.set_attn_implementation(attention)
        del model.forward  # the trainer's, which the next one would wrap again
        losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
        if not all(weights.isfinite().all() for weights in model.parameters()):
            raise SparringError(f"{method} diverged: some weights are no longer numbers. Lower its learning_rate.")
        last = losses[-max(1, len(losses) // 10) :]
        stages.append(TrainingStage(method, len(fitting), too_long, sum(last) / len(last)))
    model.config.use_cache = True
    model.save_pretrained(into)
    tokenizer.save_pretrained(into)
    return stages


def _rows(
    method: str, training_data: TrainingData, tokenizer: Any, limit: int, scratch: Path, tell: Tell
) -> tuple[Any, int]:
    """The rows that fit, and how many do not. To cut a row would drop its end, which is the verified part."""

    def measured(row: dict[str, Any]) -> dict[str, int]:
        chats = [row["prompt"] + row[reply] for reply in _REPLIES[method]]
        return {"tokens": max(len(tokenizer.apply_chat_template(chat, return_dict=False)) for chat in chats)}

    columns = ["prompt", *_REPLIES[method], *(["label"] if method == "kto" else [])]
    every = datasets.Dataset.from_parquet(list(map(str, training_data.files[method])), cache_dir=str(scratch / "rows"))
    if method == "sft" and not keeps(tokenizer, form_of(every[0]["completion"][0])):
        raise SparringError(
            "The student's chat template would drop or garble the thinking of these rows. "
            "Export them again with dataset.filters.tokenizer set to the student."
        )
    chosen = every.filter(training_data.takes).select_columns(columns).map(measured)
    fitting = chosen.filter(lambda tokens: tokens <= limit, input_columns="tokens")
    if not len(fitting):
        raise SparringError(f"Every {method} row is longer than {limit:,} tokens. Raise max_length.")
    if too_long := len(chosen) - len(fitting):
        tell(f"{too_long:,} of {len(chosen):,} {method} rows are longer than {limit:,} tokens, and are left out.")
    return fitting, too_long


def _trainer(method: str, settings: Training, model: Any, tokenizer: Any, rows: Any, folder: Path) -> Any:
    on_cpu = model.device.type == "cpu"
    longest = max(rows["tokens"]) * len(_REPLIES[method])
    at_once = _rows_a_pass(settings.batch_size, longest, least=2 if method == "kto" else 1)
    stage = settings.sft if method == "sft" else settings.preference
    config = getattr(trl, f"{method.upper()}Config")(
        output_dir=str(folder),
        seed=settings.seed,
        num_train_epochs=stage.epochs,
        learning_rate=stage.learning_rate,
        warmup_steps=0.05,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=max(1, settings.batch_size // at_once),
        activation_checkpointing=longest * at_once > _TOKENS_A_PASS // 2,
        max_length=None,
        pad_to_multiple_of=None,
        use_cpu=on_cpu,
        bf16=has_bfloat16() if on_cpu else model.dtype == torch.bfloat16,
        dataloader_pin_memory=not on_cpu,
        report_to="none",
        disable_tqdm=True,
        logging_steps=1,
        save_strategy="no",
        save_total_limit=2,
        **_options(method, settings, rows),
    )
    config._n_gpu = min(config.n_gpu, 1)  # or each of several GPUs would take a whole batch; a test pins the name
    rank = settings.lora_rank
    lora = peft.LoraConfig(task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    transformers.set_seed(settings.seed)
    trainer = getattr(trl, f"{method.upper()}Trainer")(
        model,
        args=config,
        train_dataset=rows.remove_columns("tokens").shuffle(seed=settings.seed),  # KTO takes rows in order
        processing_class=tokenizer,
        peft_config=lora,
    )
    if on_cpu:
        pack_batches(model)
    return trainer


def _options(method: str, settings: Training, rows: Any) -> dict[str, Any]:
    preference = settings.preference
    if method == "dpo":
        return {"beta": preference.beta, "loss_type": ["sigmoid", "sft"], "loss_weights": [1, preference.sft_weight]}
    if method == "kto":
        passing = sum(rows["label"])
        if passing in (0, len(rows)):
            raise SparringError("kto needs both passing and failing rows. Debate more seeds, or harder ones.")
        return {"beta": preference.beta, "desirable_weight": (len(rows) - passing) / passing}
    return {}


def _rows_a_pass(batch_size: int, longest: int, least: int) -> int:
    fitting = (size for size in range(batch_size, least, -1) if size * longest <= _TOKENS_A_PASS)
    return next((size for size in fitting if batch_size % size == 0), least)


def _checkpoint(folder: Path) -> str | None:
    """The state is written last, so a checkpoint that has one is whole."""
    whole = [path.parent for path in folder.glob("checkpoint-*/trainer_state.json") if path.stat().st_size]
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2]))) if whole else None


class _Progress(transformers.TrainerCallback):  # type: ignore[misc]
    def __init__(self, method: str, tell: Tell) -> None:
        self._method, self._tell = method, tell
        self._told = self._saved = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        now = time.monotonic()
        if now - self._saved >= _CHECKPOINT_EVERY_S or state.global_step == state.max_steps:
            control.should_save, self._saved = True, now
        if state.log_history and now - self._told >= _NEWS_EVERY_S:
            loss, self._told = state.log_history[-1]["loss"], now
            self._tell(f"{self._method}: step {state.global_step:,} of {state.max_steps:,}, loss {loss:.3f}")

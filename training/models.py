"""Loads a model and its tokeniser from the Hugging Face hub or a folder, or makes a tiny one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoTokenizer

from newsmill.dataset.masks import MASK
from newsmill.errors import NewsmillError
from newsmill.recipe.model import Training
from newsmill.training.plan import ObjectiveName

SCRATCH = "scratch"
"""The name of a tiny untrained encoder, for trying the pipeline without a download."""
SPECIAL_TOKENS = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
MODEL_CLASSES = {
    "classify": "AutoModelForSequenceClassification",
    "mlm": "AutoModelForMaskedLM",
    "generate": "AutoModelForCausalLM",
}


def quiet_transformers() -> None:
    """It would announce, on every rank, that the new classification head is new."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def load_tokenizer(name: str, settings: Training) -> Any:
    """With the mask as one token, and set to cut at `max_tokens` or at what the model can take, whichever is less."""
    with _explaining(name):
        config, tokenizer = (
            AutoConfig.from_pretrained(name),
            AutoTokenizer.from_pretrained(name, truncation_side="left" if settings.truncation == "tail" else "right"),
        )
    positions = getattr(config, "max_position_embeddings", settings.max_tokens)
    # The RoBERTa family numbers positions from just past the padding id.
    if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet"):
        positions -= config.pad_token_id + 1
    tokenizer.model_max_length = min(settings.max_tokens, tokenizer.model_max_length, positions)
    _add_mask(tokenizer)
    return tokenizer


def load_model(name: str, objective: ObjectiveName, classes: int) -> Any:
    options = {"num_labels": classes, "ignore_mismatched_sizes": True} if objective == "classify" else {}
    with _explaining(name):
        # Horovod cannot reduce bfloat16, so weights stay in float32 and GPUs use autocast.
        model = getattr(transformers, MODEL_CLASSES[objective]).from_pretrained(name, dtype="float32", **options)
        tokenizer: Any = AutoTokenizer.from_pretrained(name)
    pieces = tokenizer(MASK, add_special_tokens=False)["input_ids"]
    if _add_mask(tokenizer):
        number = tokenizer.convert_tokens_to_ids(MASK)
        if number >= model.get_input_embeddings().num_embeddings:
            model.resize_token_embeddings(number + 1, mean_resizing=False)
        # Embeddings are usually frozen, so the new one must make sense from the start.
        with torch.no_grad():
            table = model.get_input_embeddings().weight
            table[number] = table[pieces].mean(dim=0)
    return model


def save_scratch_encoder(texts: Iterable[str], folder: Path, max_tokens: int, seed: int) -> None:
    words = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    words.normalizer = normalizers.Lowercase()
    words.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = list(SPECIAL_TOKENS.values())
    words.train_from_iterator(
        texts, trainers.WordLevelTrainer(vocab_size=20_000, special_tokens=special, show_progress=False)
    )
    words.post_processor = processors.BertProcessing(*((name, special.index(name)) for name in ("[SEP]", "[CLS]")))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, **SPECIAL_TOKENS)
    _add_mask(tokenizer)
    tokenizer.save_pretrained(folder)
    shape = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
    config = AutoConfig.for_model("bert", vocab_size=len(tokenizer), max_position_embeddings=max_tokens, **shape)
    transformers.set_seed(seed)
    transformers.AutoModel.from_config(config).save_pretrained(folder)


def _add_mask(tokenizer: Any) -> bool:
    return MASK not in tokenizer.get_added_vocab() and bool(
        tokenizer.add_tokens(AddedToken(MASK, lstrip=True, normalized=False))
    )


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise NewsmillError(
            f"Cannot load the model {name!r}: {str(error).splitlines()[0]} "
            f"Give --model a hub name, a model's folder, or `{SCRATCH}`."
        ) from error

"""Loads an encoder and its tokeniser from the Hugging Face hub or a folder, or makes a tiny one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from newsmill.errors import NewsmillError

SCRATCH = "scratch"
"""The name of a tiny untrained encoder, for trying the pipeline without a download."""
SPECIAL_TOKENS = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}


def quiet_transformers() -> None:
    """It would announce, on every rank, that the new classification head is new."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def load_tokenizer(name: str, max_tokens: int) -> Any:
    """The tokeniser, set to cut at `max_tokens` or at what the model can take, whichever is less."""
    try:
        config, tokenizer = AutoConfig.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise NewsmillError(
            f"Cannot load the model {name!r}: {str(error).splitlines()[0]} "
            f"Give --model a hub name, a model's folder, or `{SCRATCH}`."
        ) from error
    positions = getattr(config, "max_position_embeddings", max_tokens)
    # The RoBERTa family numbers positions from just past the padding id.
    if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet"):
        positions -= config.pad_token_id + 1
    tokenizer.model_max_length = min(max_tokens, tokenizer.model_max_length, positions)
    return tokenizer


def load_classifier(name: str, labels: list[str]) -> Any:
    # Horovod cannot reduce bfloat16, so weights stay in float32 and GPUs use autocast.
    return AutoModelForSequenceClassification.from_pretrained(
        name,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        ignore_mismatched_sizes=True,
        dtype="float32",
    )


def save_scratch_encoder(texts: Iterable[str], folder: Path, max_tokens: int, seed: int) -> None:
    words = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    words.normalizer = normalizers.Lowercase()
    words.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = list(SPECIAL_TOKENS.values())
    words.train_from_iterator(
        texts, trainers.WordLevelTrainer(vocab_size=20_000, special_tokens=special, show_progress=False)
    )
    words.post_processor = processors.BertProcessing(*((name, special.index(name)) for name in ("[SEP]", "[CLS]")))
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, **SPECIAL_TOKENS).save_pretrained(folder)
    shape = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
    config = AutoConfig.for_model(
        "bert", vocab_size=words.get_vocab_size(), max_position_embeddings=max_tokens, **shape
    )
    transformers.set_seed(seed)
    transformers.AutoModel.from_config(config).save_pretrained(folder)

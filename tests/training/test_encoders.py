from functools import partial

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification

from newsmill.dataset.completions import CompletionParser
from newsmill.recipe.model import Training
from newsmill.training import packed
from newsmill.training.attention import GroupedAttention, RowAttention
from newsmill.training.encoding import Encoder
from newsmill.training.models import load_tokenizer, save_scratch_encoder
from newsmill.training.objectives.classify import Classifier
from newsmill.training.packed import padded

ROWS = [np.arange(5, 5 + length) for length in (12, 12, 9, 4, 1)]
ATTENTIONS = {
    "by length": partial(GroupedAttention, device=torch.device("cpu"), few_kernels=False),
    "in two calls": partial(GroupedAttention, device=torch.device("cpu"), few_kernels=True),
    "by row": RowAttention,
}


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "camembert", "electra"])
@pytest.mark.parametrize("attention", ATTENTIONS)
def test_without_padding_the_logits_and_gradients_are_the_models_own(family, attention, monkeypatch):
    torch.manual_seed(0)
    shape = {
        "vocab_size": 30,
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 32,
    }
    model = AutoModelForSequenceClassification.from_config(
        AutoConfig.for_model(family, **shape, initializer_range=0.3)
    ).eval()
    classifier, inputs = Classifier(model), padded(ROWS, model.config.pad_token_id, model.device)
    monkeypatch.setattr(packed, "attention_for", lambda lengths, *_: ATTENTIONS[attention](lengths))
    ours, theirs = (
        (logits, torch.autograd.grad(logits.square().sum(), list(model.parameters())))
        for logits in (classifier(ROWS), model(**inputs).logits)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    every_token = model.base_model(**inputs).last_hidden_state[inputs["attention_mask"].bool()]
    torch.testing.assert_close(
        classifier._encoder(ROWS, np.array([3, 20, 37])), every_token[[3, 20, 37]], atol=1e-4, rtol=1e-4
    )


def test_attention_on_the_cpu_drops_a_tenth_anew_each_time_and_as_the_seed_says():
    query, key = torch.randn(2, 63, 9, 63)
    # With these values the result is the attention's weights themselves.
    attend = partial(RowAttention([63]), query, key, torch.eye(63)[:, None].repeat(1, 9, 1))
    torch.manual_seed(0)
    first, second = attend(0.1), attend(0.1)
    torch.manual_seed(0)
    assert torch.equal(attend(0.1), first) and not torch.equal(first, second)
    assert float((first == 0).float().mean()) == pytest.approx(0.1, abs=0.01)
    torch.testing.assert_close(first, attend(0.0) * (first > 0) / 0.9)


def test_truncation_packing_and_the_one_token_mask(tmp_path):
    save_scratch_encoder(["a b c d e f g h i j k l ."], tmp_path, 10, seed=0)
    tokenizer = load_tokenizer(str(tmp_path), Training())
    encoder = Encoder(tokenizer)

    def words(rows):
        return [
            "".join(tokenizer.convert_ids_to_tokens(ids)).replace("[CLS]", "<").replace("[SEP]", ">") for ids in rows
        ]

    cuts = [words(encoder.articles(["a b c d e f g h i j k l"], kind))[0] for kind in ("head", "tail", "head_tail")]
    assert cuts == ["<abcdefgh>", "<efghijkl>", "<abghijkl>"]
    assert len(encoder.articles(["a [SOURCE] b"], "head")[0]) == 5
    assert (encoder.tally["cut"], encoder.tally["rows"]) == (3, 4)
    assert words(encoder.packed(["a b. C d e f g h.", "i.", "j k. L."])) == ["<ab.>", "<cdefgh.>", "<i.>jk.l.>"]


def test_completions_are_matched_against_the_classes():
    parse = CompletionParser({"source": ["Deník.cz"], "category": ["Životní styl", "Životní"], "gender": ["woman"]})
    assert parse(" deník.cz  Životní styl woman\nmore") == ["Deník.cz", "Životní styl", "woman"]
    assert [parse(text) for text in ("", "DeníkXcz Životní woman", "Deník.cz Životní")] == [None] * 3

import math
from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import get_cosine_schedule_with_warmup, get_linear_schedule_with_warmup

from newsmill.recipe.loading import experiment_overrides, load_recipe
from newsmill.recipe.model import Training
from newsmill.recipe.paths import shipped
from newsmill.training.objectives.mlm import corrupted
from newsmill.training.schedules import HEAD, global_batches, learning_rate


def preset(name):
    return load_recipe("generic", experiment_overrides(name, "training")).training


@pytest.mark.parametrize(
    ("shape", "theirs"), [("linear", get_linear_schedule_with_warmup), ("cosine", get_cosine_schedule_with_warmup)]
)
def test_plain_schedules_are_those_of_transformers(shape, theirs):
    [factor] = theirs(torch.optim.SGD([torch.zeros(1)], 1), 20, 200).lr_lambdas
    ours = [learning_rate(Training(schedule=shape), 3, step / 200) for step in range(200)]
    assert ours == pytest.approx([3e-5 * factor(step) for step in range(200)])


@pytest.mark.parametrize("stages", [12, 24])
def test_gradual_unfreezing(stages):
    settings = preset(f"grad-{stages}")
    for depth in range(12):
        start = depth / stages
        assert learning_rate(settings, depth, start) == 0
        assert depth == 0 or learning_rate(settings, depth, start - 1e-6) is None
        assert learning_rate(settings, depth, start + 0.1 * (1 - start)) == pytest.approx(3e-5 * 0.95**depth)
    assert [learning_rate(settings, HEAD, share) for share in (0, 0.5, 1)] == pytest.approx([1e-3, 5.25e-4, 5e-5])


def test_recency_sampling_follows_exp_2d():
    days = np.repeat([100.0, 150.0, 300.0], 1000)
    drawn = np.concatenate(list(islice(global_batches(np.arange(3000), days, preset("final")), 2000)))
    expected = np.exp(2 * np.array([0, 0.25, 1]))
    np.testing.assert_allclose(np.bincount(drawn // 1000) / len(drawn), expected / expected.sum(), atol=0.005)


@given(st.integers(1, 40), st.integers(1, 9), st.integers(0, 30))
def test_an_epoch_has_each_row_once_and_batches_can_start_anywhere(rows, size, first):
    arguments = (np.arange(rows), np.zeros(rows), Training(batch_size=size))
    batches = [batch.tolist() for batch in islice(global_batches(*arguments), 80)]
    assert sorted(row for batch in batches[: math.ceil(rows / size)] for row in batch) == list(range(rows))
    assert [batch.tolist() for batch in islice(global_batches(*arguments, first), 50)] == batches[first : first + 50]


def test_masks_are_15_percent_split_80_10_10_and_spare_special_tokens():
    ids, rng = np.array([1, *range(10, 510), 2]), np.random.default_rng(0)
    draws = [corrupted(ids, rng, {1, 2, 3}, 3, 50_000) for _ in range(400)]
    assert {len(chosen) for _, chosen in draws} == {75}
    assert all(
        (np.delete(inputs, chosen) == np.delete(ids, chosen)).all() and 0 < chosen.min() <= chosen.max() < 501
        for inputs, chosen in draws
    )
    assert np.mean([inputs[chosen] == 3 for inputs, chosen in draws]) == pytest.approx(0.8, abs=0.01)
    assert np.mean([inputs[chosen] == ids[chosen] for inputs, chosen in draws]) == pytest.approx(0.1, abs=0.01)


def test_every_preset_loads_and_final_pretrains_as_the_thesis_does():
    presets = [preset(name) for name, file in shipped("experiments").items() if "training:" in file.read_text()]
    assert len({settings.name for settings in presets}) == len(presets) == 17
    first = preset("final").for_pretraining()
    assert (first.epochs, first.batch_size, first.learning_rate, first.recency, first.head_learning_rate) == (
        10,
        192,
        5e-5,
        0,
        None,
    )

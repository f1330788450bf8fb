from collections import Counter
from contextlib import nullcontext
from functools import partial
from io import StringIO

import numpy as np
import pytest
import torch
from tqdm import tqdm
from transformers import AutoConfig, AutoModelForSequenceClassification

from newsmill.recipe.model import Training
from newsmill.training import devices, loop, optimizer
from newsmill.training.backends import Backend
from newsmill.training.data import Examples, write_tokens
from newsmill.training.objectives.classify import Classification
from newsmill.training.supervision import Supervised

ROWS = np.arange(8)
CPU = torch.device("cpu")
SHAPE = {"vocab_size": 30, "hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32, "num_hidden_layers": 3}


@pytest.fixture
def trainer_for(tmp_path):
    write_tokens(tmp_path, {"train": [list(range(row + 1, 2 * row + 5)) for row in ROWS]}, Counter())
    np.savez(tmp_path / "targets.npz", targets=ROWS[:, None] % 2, days=np.zeros(len(ROWS)))

    def trainer(*, transposed=False, start_sum=None, **changes):
        torch.manual_seed(0)
        config = AutoConfig.for_model("bert", **SHAPE, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
        model = AutoModelForSequenceClassification.from_config(config)
        for parameter in model.parameters() if transposed else ():
            parameter.data = parameter.data.t().contiguous().t()
        settings = Training(**{"batch_size": 8, "learning_rate": 1e-3, "warmup": 0} | changes)
        examples = Examples(tmp_path, tmp_path / "targets.npz")
        objective = Classification(model, None, examples, {"task": ["a", "b"]}, settings)
        return loop.Trainer(objective, Backend(0, 1, CPU, start_sum), Supervised(tmp_path, 0), lambda *_: None)

    return trainer


def after_three_steps(trainer):
    for _ in range(3):
        trainer.step(ROWS, 0)
    return trainer.objective.model.state_dict()


def test_weights_that_lie_transposed_in_memory_learn_alike(trainer_for):
    torch.testing.assert_close(after_three_steps(trainer_for(transposed=True)), after_three_steps(trainer_for()))


@pytest.mark.parametrize("runs_out_of_memory", [False, True])
def test_each_gradient_is_summed_once_and_the_upper_layers_early(trainer_for, runs_out_of_memory, capsys):
    sent, sent_by_then = [], []

    def start_sum(tensor):
        """As beside a rank that has the same rows."""
        sent.append(tensor.numel())
        return lambda: tensor.mul_(2)

    def at_the_lowest_layer(_):
        sent_by_then.append(len(sent))
        if runs_out_of_memory and len(sent_by_then) == 2:
            raise torch.OutOfMemoryError

    alone, together = trainer_for(micro_batch_size=4), trainer_for(micro_batch_size=4, start_sum=start_sum)
    for trainer in (alone, together):
        trainer.optimizer.prepare(0)
    together.objective.model.bert.encoder.layer[0].intermediate.dense.weight.register_hook(at_the_lowest_layer)
    for trainer in (alone, together):
        trainer.step(ROWS, 0)
    assert (sent_by_then[:2], len(sent)) == ([0, 4], 8)
    assert ("Going on with 2 rows" in capsys.readouterr().err) == runs_out_of_memory
    for own, summed in zip(alone.optimizer.parameters, together.optimizer.parameters, strict=True):
        torch.testing.assert_close(summed.grad, 2 * own.grad, atol=1e-7, rtol=1e-3)


def test_gradual_unfreezing_needs_few_graphs_however_the_rows_vary(trainer_for, monkeypatch):
    graphs = []

    def counting(graph, _):
        graphs.append(graph)
        return graph

    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=counting))
    monkeypatch.setitem(SHAPE, "num_hidden_layers", 6)
    trainer = trainer_for(compile=True, unfreezing_stages=7, freeze_embeddings=False)
    for stage in range(7):
        trainer.step(ROWS[stage:], stage / 7)
    assert 1 <= len(graphs) <= 3


def test_in_float16_a_step_that_overflows_is_skipped_and_the_next_learn(trainer_for, monkeypatch):
    expected = trainer_for()
    start = expected.objective.model.classifier.weight.detach().clone()
    after_three_steps(expected)
    for module in (devices, optimizer):
        monkeypatch.setattr(module, "number_format", lambda _: torch.float16)
    trainer = trainer_for()
    trainer.optimizer.scaler.update(2.0**40)
    trainer.step(ROWS, 0)
    assert torch.equal(trainer.objective.model.classifier.weight, start)
    trainer.optimizer.scaler.update(2.0**10)
    moved, exact = after_three_steps(trainer)["classifier.weight"], expected.objective.model.classifier.weight
    assert (moved - exact).norm() < 0.3 * (exact - start).norm()


def test_under_a_budget_the_bar_counts_the_steps_that_will_fit(trainer_for, monkeypatch):
    trainer, totals = trainer_for(epochs=9999, budget_hours=10 / 3600), []
    bar = tqdm(total=9999, file=StringIO())
    monkeypatch.setattr(bar, "update", lambda: totals.append(bar.total))
    monkeypatch.setattr(loop, "progress_bar", lambda *_, **__: nullcontext(bar))
    monkeypatch.setattr(loop.time, "monotonic", lambda: trainer.progress.step)
    trainer.fit(ROWS, ROWS[:0])
    assert totals == [10] * 10

"""What training makes of a machine's GPUs, Horovod and compiler, with stand-ins for them."""

import sys
from types import SimpleNamespace

import pytest
import torch

from newsmill.errors import NewsmillError
from newsmill.recipe.model import Training
from newsmill.training import devices, launch
from newsmill.training.compilation import Compiled
from newsmill.training.devices import choose_device
from newsmill.training.launch import choose_backend


def show_gpus(monkeypatch, count, *, usable=True):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: usable)


def test_a_horovod_built_for_the_cpu_is_not_chosen_for_gpus(monkeypatch, capsys):
    build = SimpleNamespace(mpi_built=lambda: True, nccl_built=lambda: False)
    monkeypatch.setattr(launch.importlib.util, "find_spec", lambda _: True)
    monkeypatch.setitem(sys.modules, "horovod.torch", build)
    show_gpus(monkeypatch, 2)
    assert [choose_backend(Training(), ranks) for ranks in (1, 2)] == ["single", "torch"]
    assert "Horovod with NCCL" in capsys.readouterr().err
    with pytest.raises(NewsmillError, match="Horovod with NCCL"):
        choose_backend(Training(backend="horovod"), 2)
    with pytest.raises(NewsmillError, match="--np can be 2 at most"):
        choose_backend(Training(), 3)
    build.nccl_built = lambda: True
    assert choose_backend(Training(), 2) == "horovod"


def test_a_rank_takes_its_own_gpu_or_the_only_one_that_slurm_shows_it(monkeypatch):
    monkeypatch.delenv("SLURM_LOCALID", raising=False)
    show_gpus(monkeypatch, 1)
    with pytest.raises(NewsmillError, match="this host shows 1"):
        choose_device(3)
    monkeypatch.setenv("SLURM_LOCALID", "3")
    assert choose_device(3) == torch.device("cuda", 0)
    show_gpus(monkeypatch, 4)
    assert choose_device(3) == torch.device("cuda", 3)


@pytest.mark.parametrize(("visible", "is_told"), [("0", True), ("", False)])
def test_a_gpu_that_torch_cannot_use_is_reported_unless_it_was_hidden(visible, is_told, monkeypatch, tmp_path, capsys):
    (tmp_path / "nvidia0").touch()
    monkeypatch.setattr(devices, "DEVICE_FILES", tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    show_gpus(monkeypatch, 1, usable=False)
    assert choose_device().type == "cpu"
    assert ("a GPU that torch cannot use" in capsys.readouterr().err) == is_told


def test_a_function_that_fails_to_compile_runs_as_it_is(monkeypatch, capsys):
    def no_compiler(*_):
        raise FileNotFoundError("gcc")

    compile_ = torch.compile
    monkeypatch.setattr(
        torch, "compile", lambda function, **options: compile_(function, backend=no_compiler, **options)
    )
    doubled = Compiled(lambda values: 2 * values)
    assert [doubled(torch.ones(size)).tolist() for size in (2, 3)] == [[2, 2], [2, 2, 2]]
    assert capsys.readouterr().err.count("torch.compile failed") == 1

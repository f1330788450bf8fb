import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

from newsmill.training.models import save_scratch_encoder
from support import cli_error, cli_json


@pytest.fixture(scope="module")
def encoder(sample_lake, tmp_path_factory):
    """Without dropout, so that runs can be compared."""
    folder = tmp_path_factory.mktemp("encoder")
    save_scratch_encoder(pq.read_table(sample_lake / "dataset/train")["content"].to_pylist(), folder, 64, seed=0)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps(config | {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0})
    )
    return folder


def test_two_horovod_ranks_learn_and_write_a_model_that_transformers_loads(sample_lake):
    [result] = cli_json("finetune", "--lake", sample_lake, "--task", "source", "--np", 2)
    assert (result["details"]["backend"], result["details"]["ranks"]) == ("horovod", 2)
    assert result["test"]["f1_macro"] > 0.7
    test = pq.read_table(sample_lake / "dataset/test").to_pydict()
    stored = pq.read_table(Path(result["model"]).parent / "predictions/test").to_pydict()
    assert stored["id"] == test["id"]
    classify = pipeline("text-classification", result["model"], device="cpu")
    assert [found["label"] for found in classify(test["content"], truncation=True)] == stored["prediction"]


@pytest.mark.parametrize("backend", ["horovod", "torch"])
def test_two_ranks_equal_one_process(sample_lake, encoder, backend):
    def weights(*flags):
        # 408 rows in batches of 37 leave a last batch of one row, and one rank with nothing.
        settings = [
            "training.batch_size=37",
            "training.micro_batch_size=7",
            "training.epochs=1",
            "training.learning_rate=1e-4",
        ]
        command = ["finetune", "--lake", sample_lake, "--task", "category", "--model", encoder, "--set", *settings]
        [result] = cli_json(*command, *flags)
        assert (result["details"]["training_rows"], result["details"]["steps"]) == (408, 12)
        return load_file(f"{result['model']}/model.safetensors")

    alone, together = weights(), weights("--np", 2, "--set", f"training.backend={backend}")
    torch.testing.assert_close(together, alone, atol=1e-5, rtol=0)
    start = load_file(encoder / "model.safetensors")
    assert torch.equal(alone["bert.embeddings.word_embeddings.weight"], start["embeddings.word_embeddings.weight"])
    assert (alone["bert.pooler.dense.weight"] - start["pooler.dense.weight"]).abs().max() > 1e-4


def test_ranks_listen_on_loopback_alone_and_a_dead_rank_ends_the_job(sample_lake):
    flags = ["--lake", sample_lake, "--task", "source", "--np", "2", "--set", "training.epochs=10000"]
    job = psutil.Popen([sys.executable, "-m", "newsmill", "finetune", *flags], stderr=subprocess.PIPE, text=True)
    try:
        deadline, sockets = time.monotonic() + 120, []
        while len({pid for pid, _ in sockets}) < 3 and time.monotonic() < deadline:
            time.sleep(0.2)
            sockets = [
                (process.pid, socket.laddr.ip)
                for process in (job, *job.children())
                for socket in process.net_connections()
            ]
        assert len({pid for pid, _ in sockets}) == 3
        assert {address for _, address in sockets} <= {"127.0.0.1", "::1"}
        ranks = job.children()
        ranks[1].kill()
        assert "Training rank" in job.communicate(timeout=60)[1]
        assert job.returncode == 1
        assert not any(rank.is_running() for rank in ranks)
    finally:
        if job.poll() is None:
            job.kill()


def test_a_folder_that_is_no_model_is_explained(sample_lake, tmp_path):
    assert "Cannot load the model" in cli_error("finetune", "--lake", sample_lake, "--model", tmp_path)

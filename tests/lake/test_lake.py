import json
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from newsmill.dataset.metrics import score
from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.lake.lake import Lake


def test_one_writer_at_a_time(tmp_path):
    with Lake(str(tmp_path)).writing(), pytest.raises(NewsmillError, match="is writing"), Lake(str(tmp_path)).writing():
        pass
    assert list(tmp_path.iterdir()) == []


def test_the_lease_of_a_killed_writer_is_taken_over_at_once(tmp_path):
    program = "import os, sys; from newsmill.lake.lake import Lake\nwith Lake(sys.argv[1]).writing(): os._exit(0)"
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
    assert (tmp_path / "lease.json").exists()
    with (lake := Lake(str(tmp_path))).writing():
        lake.publish(dataset="new")
    assert Lake(str(tmp_path)).state.dataset == "new"


def test_a_lease_caught_in_mid_renewal_is_respected_and_one_left_empty_is_not(tmp_path):
    lease = tmp_path / "lease.json"
    with Lake(str(tmp_path)).writing():
        renewal = threading.Timer(0.05, lease.write_text, [lease.read_text()])
        lease.write_text("")
        renewal.start()
        with pytest.raises(NewsmillError, match="is writing"), Lake(str(tmp_path)).writing():
            pass
    lease.touch()
    with (lake := Lake(str(tmp_path))).writing():
        assert lake.is_writing


def test_a_writer_whose_lease_lapsed_cannot_publish(tmp_path):
    slow, lease = Lake(str(tmp_path)), tmp_path / "lease.json"
    with slow.writing():
        lease.write_text(json.dumps(json.loads(lease.read_text()) | {"expires": time.time() - 1}))
        with Lake(str(tmp_path)).writing(), pytest.raises(NewsmillError, match="took over"):
            slow.publish(dataset="late")


@pytest.mark.parametrize(("state", "message"), [('{"format": 99}', "Upgrade newsmill"), ("{", "not a lake's state")])
def test_unreadable_states_are_refused(tmp_path, state, message):
    (tmp_path / "state.json").write_text(state)
    with pytest.raises(NewsmillError, match=message):
        Lake(str(tmp_path))


def test_a_path_that_delta_cannot_use_is_refused(tmp_path):
    with pytest.raises(NewsmillError, match="cannot use a path"):
        Lake(str(tmp_path / "lake [1]"))


def test_ids_never_change():
    assert fingerprint("http://a.example/č", None, 1) == "f677c92b4d33ef8b469fdb7cf85942de"


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("bcd")), min_size=1))
def test_scores_agree_with_scikit_learn(pairs):
    truth, predicted = zip(*pairs, strict=True)
    scores = score(Counter(pairs))
    assert scores.f1_macro == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert scores.f1_micro == pytest.approx(f1_score(truth, predicted, average="micro"))


@pytest.mark.parametrize("location", ["gs://bucket/lake", "abfss://c@a.example/lake", "https://a.example/lake"])
def test_a_lake_on_storage_that_is_not_supported_is_refused_at_once(location):
    with pytest.raises(NewsmillError, match=r"cannot be at .* s3:// or hdfs://"):
        Lake(location)

import numpy as np
import pyarrow as pa
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression

from newsmill.jobs.baseline.spark_solver import fitted_by_spark
from newsmill.linear.blocks import block_name, write_block
from newsmill.linear.training import TaskPlan, search
from newsmill.recipe.model import Baseline


def test_two_classes_get_weights_each_and_so_equal_a_binary_fit_with_twice_the_c(spark, tmp_path):
    rng = np.random.default_rng(0)
    vectors = sparse.random_array((120, 15), density=0.3, format="csr", dtype=np.float32, rng=rng)
    labels = np.where(vectors @ rng.normal(size=15) > 0, "a", "b")
    block = str(tmp_path / block_name("train", "0"))
    write_block(block, pa.record_batch({"id": list(map(str, range(120))), "task": labels}), vectors)
    counts = {label: int(np.sum(labels == label)) for label in "ab"}
    plan = TaskPlan("task", counts, False, [block], 15, Baseline(balance_classes=False), str(tmp_path))

    weights = fitted_by_spark(plan, ["train"], search(plan, [1]).best)

    expected = LogisticRegression(C=2, tol=1e-8).fit(vectors, labels).predict_proba(vectors)
    np.testing.assert_allclose(special.softmax(vectors @ weights[:-1] + weights[-1], axis=1), expected, atol=0.005)

import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from newsmill.spark.session import start_spark
from newsmill.spark.tuning import tuned
from servers import s3_server
from standin import StandIn
from support import cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    session = start_spark(settings={"master": "local[2]"}, quick_start=True)
    with tuned(session, is_small=True):
        yield session


@pytest.fixture(scope="session")
def sample_lake(spark, tmp_path_factory):
    """The sample, with its baselines and report. Tests that change tables take `own_lake`."""
    own_folder = tmp_path_factory.getbasetemp()
    # It is built by the first of xdist's workers that needs it. Each then has a copy, in which it may train.
    built = (own_folder.parent if "PYTEST_XDIST_WORKER" in os.environ else own_folder) / "the sample č 5%"
    with FileLock(f"{built}.lock"):
        cli("run", "--recipe", "sample", "--lake", built)
        return shutil.copytree(built, own_folder / "my lake č 5%", symlinks=True)


@pytest.fixture
def own_lake(sample_lake, tmp_path):
    return shutil.copytree(sample_lake, tmp_path / "lake", symlinks=True)


@pytest.fixture
def s3(tmp_path):
    with s3_server(tmp_path) as server:
        yield server


@pytest.fixture
def standin():
    with StandIn() as server:
        yield server

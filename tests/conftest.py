import shutil

import pytest
from hypothesis import settings

from newsmill.spark.session import start_spark
from servers import s3_server
from standin import StandIn
from support import cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    return start_spark(settings={"master": "local[2]"}, small=True)


@pytest.fixture(scope="session")
def sample_lake(spark, tmp_path_factory):
    """The sample, with its baselines and report. Tests that change tables take `own_lake`."""
    lake = tmp_path_factory.mktemp("sample") / "my lake č 5%"
    cli("run", "--recipe", "sample", "--lake", lake)
    return lake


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

"""Has Hadoop's S3 client, and the executors, find the server and the credentials that Python finds."""

import os
import shlex
import sys
from typing import Any

import platformdirs
from pyspark import SparkContext

from newsmill.hashing import fingerprint
from newsmill.io.files import replace_local_file
from newsmill.io.s3 import own_server
from newsmill.spark.jars import installed_spark

PROVIDER_SETTING = "fs.s3a.aws.credentials.provider"
HADOOP_PROVIDERS = (
    "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider",
    "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
)
"""These take keys from `fs.s3a.*` settings. Hadoop's default list then skips profiles and web identity."""
SDK_1_CHAIN = "com.amazonaws.auth.DefaultAWSCredentialsProviderChain"
SDK_2_CHAIN = "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
SERVER_VARIABLES = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION")
KEY_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
SETTINGS_FROM_VARIABLES = (
    *(f"fs.s3a.{key}" for key in ("access.key", "secret.key", "session.token")),
    *(f"fs.{scheme}.{key}" for scheme in ("s3", "s3n") for key in ("awsAccessKeyId", "awsSecretAccessKey")),
)


def hadoop_settings(jvm: Any) -> dict[str, str]:
    """Spark settings, for those of Hadoop's that no `core-site.xml` has set."""
    settings = {PROVIDER_SETTING: ",".join([*HADOOP_PROVIDERS, SDK_1_CHAIN if _has_sdk_1() else SDK_2_CHAIN])}
    if server := own_server():
        settings |= {
            "fs.s3a.endpoint": server[0],
            "fs.s3a.endpoint.region": server[1],
            "fs.s3a.path.style.access": "true",
        }
    if list(jvm.org.apache.hadoop.conf.Configuration().getPropertySources(PROVIDER_SETTING) or ()) not in (
        [],
        ["core-default.xml"],
    ):
        del settings[PROVIDER_SETTING]
    return {f"spark.hadoop.{key}": value for key, value in settings.items()}


def lend_credentials_to_sdk_1() -> None:
    """Call this before Java starts. Spark 3.5's AWS SDK knows no SSO, so it gets a profile that asks Python.

    No other client reads this variable, and the file holds a command and no secret.
    """
    if not _has_sdk_1() or "AWS_CREDENTIAL_PROFILES_FILE" in os.environ:
        return
    command = shlex.join([sys.executable, "-P", "-m", "newsmill.io.s3"])
    profile = f"[{os.environ.get('AWS_PROFILE', 'default')}]\ncredential_process = {command}\n"
    path = platformdirs.user_cache_path("newsmill") / f"aws-profile-{fingerprint(profile)[:8]}"
    replace_local_file(path, profile.encode())
    os.environ["AWS_CREDENTIAL_PROFILES_FILE"] = str(path)


def share_with_executors(context: SparkContext) -> None:
    """Lasting keys are passed on. Temporary ones would end in mid-job, so executors must then have their own."""
    token = os.environ.get("AWS_SESSION_TOKEN")
    for name in SERVER_VARIABLES if token else (*SERVER_VARIABLES, *KEY_VARIABLES):
        if value := os.environ.get(name):
            context.environment.setdefault(name, value)
    # Spark itself copies the variables into Hadoop's settings, which it sends with every task.
    hadoop = context._jsc.hadoopConfiguration()
    if (
        token
        and hadoop.get("fs.s3a.session.token") == token
        and not context.getConf().contains("spark.hadoop.fs.s3a.session.token")
    ):
        for key in SETTINGS_FROM_VARIABLES:
            hadoop.unset(key)


def _has_sdk_1() -> bool:
    return installed_spark().hadoop.startswith("3.3.")

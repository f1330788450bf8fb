"""Proxies, in a form that Spark's Python workers can look up safely."""

import os
import sys


def export_system_proxies() -> None:
    """On macOS, asking the system for its proxies crashes a forked process, and Spark's workers are forked.

    Python asks only if no `*_proxy` variable is set. So the answer is put into the environment that they inherit.
    """
    if sys.platform != "darwin":
        return
    import urllib.request

    for scheme, address in ({"no": "localhost,127.0.0.1"} | urllib.request.getproxies()).items():
        os.environ.setdefault(f"{scheme}_proxy", address)

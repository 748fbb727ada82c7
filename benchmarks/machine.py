"""What the other tables were measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks.timing import format_table

PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "matplotlib")


def get_processor_name() -> str:
    details = Path("/proc/cpuinfo")
    name = details.exists() and re.search(r"model name\s*: (.+)", details.read_text())
    return name[1] if name else platform.get_processor_name() or platform.machine()


def build_report() -> str:
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    code = os.environ.get("OPENBLAS_CORETYPE", "this processor")
    rows = [
        ["Processor", f"{get_processor_name()}, {os.cpu_count()} cores"],
        ["System", f"{platform.system()}, Python {platform.python_version()}"],
        ["Libraries", ", ".join(f"{name} {version(name)}" for name in PACKAGES)],
        ["BLAS", f"{blas['name']} {blas.get('version', '')}, with its code for {code}"],
    ]
    return format_table(["Part", "Used"], rows)

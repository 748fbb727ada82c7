"""Set up parallel workers, and make nbval run a cell as Jupyter does.

IPython looks in its history for the semicolon that hides a cell's value, and nbval keeps no
history. Left alone, it would see an extra `<Axes>` output beneath every figure.
"""

import os

from nbval.kernel import RunningKernel


def execute_with_history(self, cell_input, allow_stdin=None):
    return self.kc.execute(cell_input, allow_stdin=allow_stdin, stop_on_error=False)


RunningKernel.execute_cell_input = execute_with_history


def pytest_configure():
    """Parallel workers and kernels inherit this, so that their BLAS threads do not compete."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collectstart(collector):
    """nbval ignores pictures. A figure's HTML holds its picture again, to carry the alt text."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)

"""An answer that does not end is stopped, and leaves the kernel as it was."""

import sys
import threading

import psutil
import pytest

import polylab as lab
from polylab.exercises import runner

ENDLESS_BODIES = {
    "one line": "while True: pass",
    "bare except": "while True:\n        try:\n            while True: pass\n        except: pass",
    "sleep": "import time\n    while True: time.sleep(0.01)",
    "generator": "return sum(1 for _ in iter(int, 1))",
    "recursion": "g = lambda n: n and g(n - 1) + g(n - 1)\n    return g(99)",
}


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setattr(runner, "WALL_TIMEOUT_SECONDS", 0.1)


@pytest.mark.parametrize("body", ENDLESS_BODIES.values(), ids=list(ENDLESS_BODIES))
def test_an_endless_answer_is_stopped(check_code, short_timeout, body):
    feedback = check_code("mse", f"def f(y, p):\n    {body}")
    assert feedback.status == "failed"
    assert "still running" in feedback.summary
    assert sys.monitoring.get_tool(runner.TOOL_ID) is None


def test_the_loop_and_the_start_of_its_output_are_shown_under_the_default_limits(check_code):
    source = """
        def f(start, x, y, rate, steps):
            step = 0
            while step < steps:
                print("step", step)
    """
    feedback = check_code("descend", source)
    assert "`while step < steps` in `f`" in feedback.summary
    assert "Your code printed:\nstep 0\nstep 0\n" in feedback.detail
    assert len(feedback.detail) < 1000


@pytest.mark.parametrize("growth", ["parts.append(np.ones(10**6))", "y = np.concatenate([y, y])"])
def test_growing_memory_is_stopped_and_released(check_code, monkeypatch, growth):
    monkeypatch.setattr(runner, "MEMORY_LIMIT_BYTES", 40 * 10**6)
    memory_before = psutil.Process().memory_info().rss
    feedback = check_code("mse", f"def f(y, p):\n    parts = []\n    while True: {growth}")
    assert "over 40 MB of memory" in feedback.summary
    assert psutil.Process().memory_info().rss - memory_before < 150 * 10**6


def test_a_method_of_a_class_is_stopped(check_code, short_timeout):
    source = "class Model:\n    def __init__(self, degree):\n        while degree: pass"
    assert "still running" in check_code("MyRegression", source).summary


def test_a_check_outside_the_main_thread_is_stopped(check_code, short_timeout):
    results, source = [], "def f(y, p):\n    while True: pass"
    thread = threading.Thread(target=lambda: results.append(check_code("mse", source)), daemon=True)
    thread.start()
    thread.join(60)
    assert "still running" in results[0].summary


def test_a_slow_import_does_not_count(check_code, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "WALL_TIMEOUT_SECONDS", 1)
    (tmp_path / "slow_module.py").write_text("import time\ntime.sleep(1.1)")
    monkeypatch.syspath_prepend(tmp_path)
    source = "def f(y, p):\n    import slow_module\n    return np.mean([e**2 for e in y - p])"
    assert check_code("mse", source).status == "passed"


def test_an_interrupt_reaches_the_kernel_and_the_next_check_works():
    def interrupt(y, predicted):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lab.check("mse", interrupt)
    assert lab.check("mse", lambda y, p: ((y - p) ** 2).mean()).status == "passed"

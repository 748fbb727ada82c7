"""Finding a running server. tests/browser/test_start.py starts real ones."""

import json
import os

from polylab.course.server import find_running_server


def test_only_a_live_server_of_the_same_directory_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    info = {"pid": os.getpid(), "root_dir": str(tmp_path)}
    path = tmp_path / f"jpserver-{os.getpid()}.json"
    path.write_text(json.dumps(info))

    assert find_running_server(tmp_path) == info
    assert find_running_server(tmp_path.parent) is None

    os.utime(path, (0, 0))  # written by an earlier process that had this pid
    assert find_running_server(tmp_path) is None

"""Writing files. tests/course/test_copy.py covers interruptions and file systems without links."""

import pytest

from polylab._utils.files import create_file, replace_file


def test_only_replace_file_overwrites(tmp_path):
    path = tmp_path / "a.txt"
    assert create_file(path, b"first")
    assert not create_file(path, b"second")
    assert path.read_bytes() == b"first"
    replace_file(path, b"third")
    assert path.read_bytes() == b"third"
    assert list(tmp_path.iterdir()) == [path]


def test_an_error_names_the_requested_path(tmp_path):
    path = tmp_path / "absent" / "a.txt"
    with pytest.raises(FileNotFoundError) as raised:
        replace_file(path, b"")
    assert raised.value.filename == str(path)

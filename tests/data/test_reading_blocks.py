"""A large file is read in blocks, whose boundaries must not affect the result."""

import numpy as np
import pytest

from polylab.data.reading import body, content, read_table, read_xy, source

ROW_COUNT = 300
X = list(range(ROW_COUNT))
Y = [x / 8 for x in X]


@pytest.fixture(autouse=True)
def use_small_blocks(monkeypatch):
    """Make a file of 4 kB stay on disk, and span several blocks on two threads."""
    monkeypatch.setattr(source, "MAX_LOADED_BYTES", 0)
    monkeypatch.setattr(content, "HEAD_BYTES", 100)
    monkeypatch.setattr(content, "MIN_PARALLEL_BYTES", 0)
    monkeypatch.setattr(body, "MIN_POLARS_BYTES", 0)
    monkeypatch.setattr(body, "MIN_TYPED_BYTES", 0)
    monkeypatch.setattr(body, "PARSED_BLOCK_BYTES", 1000)


@pytest.fixture(params=["path", "bytes"])
def create_source(request, tmp_path):
    def create(data):
        path = tmp_path / "data [1].csv"
        path.write_bytes(data)
        return path if request.param == "path" else data

    return create


def format_rows(template):
    return "".join(map(template.format, X, Y))


@pytest.mark.parametrize(
    ("header", "template", "lines_per_row"),
    [
        ("t,h\n", "{},{}\n", 1),
        ("\ufeff\ufefft,h\r\n", "{},{}\r\n", 1),
        ("sep=;\nt;h\n", "{};{}\n", 1),
        ("t,h\r", "{},{}\r", 1),
        ("t h\n", "  {}   {} \n", 1),
        ("t,h\n", "{},{}\n\n", 2),
        ("t,h\n", '{},{}\n# a "remark, 1\n', 2),
        ("t,h,note\n", '{},{},"a, b"\n', 1),
        ("t,h,note\n", '{},{},"a\n\n\n\n\n\n\nb"\n', 8),
        ("term,t,h\n", "x^2,{},{}\n", 1),  # "x^" is also the signature of zlib
        ("t,h,note\n", "{},{},café\n", 1),
    ],
)
def test_values_and_line_numbers(create_source, header, template, lines_per_row):
    table = read_table(create_source((header + format_rows(template)).encode()))
    data, line_numbers = table.select("t", "h")
    assert (data.x.tolist(), data.y.tolist(), data.dropped) == (X, Y, 0)
    first_line = len(header.splitlines()) + 1
    assert line_numbers.tolist() == [first_line + lines_per_row * x for x in X]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("line", ["–7,1", "7\0\0,1", "# café\n7,1"])
def test_a_byte_that_is_not_ascii_in_the_middle(create_source, monkeypatch, encoding, line):
    monkeypatch.setattr("polylab.data.reading.delimited.SAMPLE_BYTES", 1000)
    rows = format_rows("{},{}\n") * 4
    text = f"t,T (°C)\n{rows}{line}\n{rows}"
    data = read_xy(create_source(text.encode(encoding)))
    assert (data.y_label, data.y.tolist()) == ("T (°C)", [*Y * 4, 1, *Y * 4])


def test_the_cell_limit_counts_every_block(create_source, monkeypatch):
    file = create_source(format_rows("{},{}\n").encode())
    monkeypatch.setattr(source, "MAX_CELLS", 2 * ROW_COUNT)
    assert len(read_xy(file, header=False)) == ROW_COUNT
    monkeypatch.setattr(source, "MAX_CELLS", 2 * ROW_COUNT - 1)
    with pytest.raises(ValueError, match="limit of 599 cells"):
        read_xy(file, header=False)


def test_each_dataset_owns_its_arrays(create_source):
    table = read_table(create_source(("t,h\n" + format_rows("{},{}\n")).encode()))
    table.dataset().y[:] = 0
    np.testing.assert_array_equal(table.dataset().y, Y)


def test_a_file_that_is_rewritten_meanwhile_is_read_again(tmp_path, monkeypatch):
    path = tmp_path / "data.csv"
    path.write_text("t,h\n" + format_rows("{},{}\n"))
    infer_schema = body._infer_schema

    def rewrite_then_infer(*arguments):
        path.write_text("t,v\n" + format_rows("{1},{0}.25\n"))
        return infer_schema(*arguments)

    monkeypatch.setattr(body, "_infer_schema", rewrite_then_infer)
    data = read_xy(path)
    assert (data.y_label, data.x.tolist(), data.y.tolist()) == ("v", Y, [x + 0.25 for x in X])

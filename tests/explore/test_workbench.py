"""The workbench, driven through its controls and through the messages that the browser sends."""

import hashlib
import io
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import polylab as lab
from polylab._utils.formatting import typeset
from polylab.data.reading.source import MAX_BYTES
from polylab.explore.explorers.workbench import storage
from polylab.explore.explorers.workbench.messages import remove_python_advice
from polylab.explore.widget import InvalidSettingsError

pytestmark = pytest.mark.filterwarnings("error")

RAIN_BARREL = Path(__file__).parents[2] / "notebooks" / "rain_barrel.csv"
MARKUP = "cost $ <b> 'a' \\n {x}"
ROWS = "".join(f"{t},{t * t + t % 3},{-t}\n" for t in range(12))
PYTHON_ADVICE = re.compile(r"\w=\S|\b(pass|pandas|ridge|Dataset|save_fit|sigma)\b", re.IGNORECASE)


@pytest.fixture
def explorer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield lab.explore.workbench()
    plt.close("all")


def upload_file(explorer, content, name="it's mine.csv"):
    content = content.encode() if isinstance(content, str) else content
    header = {"id": "first", "name": name, "size": len(content)}
    upload_id = explorer.queries["start_upload"](header, [memoryview(content[:64])])
    for offset in range(0, len(content), 100):
        chunk = memoryview(content[offset : offset + 100])
        explorer.queries["upload_chunk"]({"uploadId": upload_id, "offset": offset}, [chunk])
    explorer.queries["finish_upload"]({"uploadId": upload_id}, [])


def set_controls(explorer, **values):
    for key, value in values.items():
        explorer.controls[key].value = value


def click_point(explorer, x, y, panel=0):
    gesture = {"type": "gesture", "action": "click", "panel": panel, "x": x, "y": y}
    explorer.handle_message(gesture, [])


def get_mark(explorer, label, panel=0):
    panel = explorer.picture.panels[panel]
    return next(mark for mark in panel.background + panel.marks if mark.label == label)


def run_code(explorer):
    """Run the explorer's code among stale variables, and check it against the screen."""
    assert not explorer.has_error, explorer.readout
    variables = dict.fromkeys(["data", "model", "np", "lab", "left_out", "arrays"], "stale")
    exec(explorer.code, variables)
    data, model = variables["data"], variables["model"]
    assert explorer.state["code"] in (explorer.code, None)
    assert model.degree == explorer.controls["degree"].value
    assert f"\n{typeset(model.formula())}\n" in explorer.readout
    points = get_mark(explorer, "data")
    if data.x.ndim == 1:
        assert np.array_equal([points.x, points.y], [model.x, model.y])
    else:
        assert np.array_equal([points.x, points.y], [model.y - model.residuals, model.y])
    plt.close("all")
    return data, model


def test_each_bundled_data_set_starts_at_the_suggested_degree(explorer):
    for _, source in explorer.controls["source"].options:
        set_controls(explorer, source=source)
        data, model = run_code(explorer)
        if data.x.ndim == 1:
            expected = lab.compare_degrees(data.x, data.y, range(16), sigma=data.sigma).best
            assert model.degree == expected


def test_the_suggestion_can_be_overruled_and_restored(explorer):
    set_controls(explorer, degree=7)
    assert "suggests degree 2" in explorer.readout
    set_controls(explorer, excluded=(3,))
    assert run_code(explorer)[1].degree == 7
    explorer.controls["suggest"].click()
    assert explorer.controls["degree"].value == 2


def test_the_upload_control_takes_a_file_from_python(explorer):
    content = memoryview(f"t,v,w\n{ROWS}".encode())
    set_controls(explorer, upload=[{"name": "a.csv", "content": content}], y=2)
    assert run_code(explorer)[0].y_label == "w"


def test_column_names_stay_text(explorer):
    upload_file(explorer, f"t,{MARKUP},other\n{ROWS}")
    assert run_code(explorer)[0].y_label == explorer.picture.panels[0].y_axis.label == MARKUP
    assert MARKUP in explorer.readout and explorer.png.startswith(b"\x89PNG")


def test_columns_of_the_same_name_are_selected_by_position(explorer):
    upload_file(explorer, f"t,v,v\n{ROWS}")
    set_controls(explorer, y=2)
    assert run_code(explorer)[0].y[-1] == -11


def test_a_pandas_index_is_not_a_default_column(explorer):
    upload_file(explorer, pd.DataFrame({"t": [1.5, 2, 4, 7], "h": [3, 5, 8, 9]}).to_csv())
    assert explorer.readout.startswith("4 rows of h against t.")


@pytest.mark.parametrize(
    "content",
    [
        " \n",
        "just words\n",
        "a\n1\n2\n",
        "a,b\n1,2\n",
        "a,b\n1,2\n1,2\n1,2\n",
        "a,b\n1,2\n2,oops\n3,4\n4,5\n5,6\n",
        "a;b\n1;2,5\n2;3,5\n3;4.5\n4;5,5\n",
        "a,b\n25/01/2020,1\n01/26/2020,2\n27/01/2020,3\n",
        "a,b\n1,2\n2,1.7e308\n3,-1.7e308\n",
        b"PK\x03\x04 damaged",
    ],
)
def test_a_bad_file_shows_its_cause_and_the_workbench_keeps_working(explorer, content):
    initial = explorer.readout, explorer._channel.background["buffer"]
    upload_file(explorer, content)
    assert explorer.has_error and not explorer.code and not explorer.picture.panels
    assert not PYTHON_ADVICE.search(explorer.readout), explorer.readout
    assert explorer.png.startswith(b"\x89PNG")
    set_controls(explorer, degree=0)
    explorer.controls["suggest"].click()
    explorer.queries["preview"]()
    upload_file(explorer, f"t,v,w\n{ROWS}")
    assert "12 rows of v against t" in explorer.readout
    set_controls(explorer, source="fuel_economy")
    assert (explorer.readout, explorer._channel.background["buffer"]) == initial


@pytest.mark.parametrize(
    "fail",
    [
        lambda: lab.fit([1, 2], [1, 2], 3),
        lambda: lab.fit(np.eye(3), [1, 2, 3], 1),
        lambda: lab.fit(np.ones((9, 2)).cumsum(axis=0), range(9), 1),
        lambda: lab.fit([1, 2], [1, 2], 1).residual_sd,
        lambda: lab.read_xy(bytes(MAX_BYTES + 1)),
    ],
)
def test_the_modules_messages_lose_their_python_advice(fail):
    with pytest.raises(ValueError, match=PYTHON_ADVICE) as error:
        fail()
    assert not PYTHON_ADVICE.search(remove_python_advice(error.value))


@pytest.mark.parametrize(
    ("content", "answers", "last_row"),
    [
        ("d,h\n01/01/2020,1\n02/01/2020,4\n09/01/2020,5", {"dayfirst": True}, ("2020-01-09", 5)),
        ("t;h\n1;1,234\n2;2,345\n3;3,456", {"decimal": ","}, ("3", 3.456)),
        ("t,h\n1,5\n2,6\n3,8\n4,-999", {"drop_sentinels": True}, ("3", 8)),
        ("t,h\n10:30,5\n10:45,6\n11:00,8", {"time_format": "mm:ss"}, ("660", 8)),
        ("t,h\n1,5\n2,bad\n3,8\n4,9\n5,7\n6,7", {"na_values": ["bad"]}, ("6", 7)),
        ("t,Ѓ\n1,5\n2,6\n3,8".encode("cp1251"), {"encoding": "cp1251"}, ("3", 8)),
    ],
)
def test_a_menu_resolves_each_ambiguity(explorer, content, answers, last_row):
    upload_file(explorer, content)
    for key, value in answers.items():
        menu = explorer.controls[key]
        assert explorer.has_error and menu.is_visible and not explorer.code
        assert menu.description in explorer.readout
        assert not PYTHON_ADVICE.search(explorer.readout), explorer.readout
        menu.value = value
        assert menu.is_visible
    data, _ = run_code(explorer)
    assert str(data.x[-1]).startswith(last_row[0]) and data.y[-1] == last_row[1]
    upload_file(explorer, f"t,v,w\n{ROWS}")
    assert all(explorer.controls[key].value is None for key in answers)


def test_stray_words_accumulate_as_missing_values(explorer):
    upload_file(explorer, "t,h\n1,5\n2,bad\n3,8\n4,lost\n5,7\n6,7\n7,9")
    menu = explorer.controls["na_values"]
    menu.apply_input(len(menu.options) - 1)
    assert explorer.has_error and menu.label == "choose again… (so far: 'bad')"
    menu.apply_input(len(menu.options) - 1)
    assert run_code(explorer)[0].x.tolist() == [1, 3, 5, 6, 7]


def test_a_click_leaves_out_the_mistyped_row_of_the_rain_barrel(explorer):
    upload_file(explorer, RAIN_BARREL.read_bytes(), RAIN_BARREL.name)
    set_controls(explorer, na_values=["spilled"])
    line = RAIN_BARREL.read_text("utf-8").splitlines().index("3;45;7,79") + 1
    initial_readout = explorer.readout
    assert f"Far from every fit: line {line}." in initial_readout
    click_point(explorer, 20, 190)  # far from any point
    assert explorer.readout == initial_readout
    click_point(explorer, 45.5, 9)
    assert f"Left out: line {line}; 50 rows fitted" in explorer.readout
    data, model = run_code(explorer)
    assert len(data) == 50 and 7.79 not in data.y and model.residual_sd < 1
    click_point(explorer, 45, 7.79)
    assert explorer.readout == initial_readout
    click_point(explorer, 45, get_mark(explorer, "residuals", 1).y.min(), panel=1)
    assert explorer.controls["excluded"].value == (line,)
    set_controls(explorer, y=0)
    assert explorer.controls["excluded"].value == ()


def test_a_left_out_row_beyond_the_axes_can_be_restored(explorer):
    upload_file(explorer, f"t,v,w\n{ROWS}6,1e6,0")
    click_point(explorer, 6, 1e6)
    assert explorer.picture.panels[0].y_axis.limits[1] < 200
    edge = get_mark(explorer, "off the scale")
    click_point(explorer, edge.x[0], edge.y[0])
    assert len(run_code(explorer)[0]) == 13
    set_controls(explorer, excluded=tuple(range(2, 14)))
    assert explorer.has_error and "Restore rows" in explorer.readout
    explorer.controls["restore"].click()
    assert len(run_code(explorer)[0]) == 13


def test_a_sigma_column_gives_error_bars_chi2_and_weighted_coefficients(explorer):
    x, sigma = np.arange(10.0), np.tile([0.5, 2], 5)
    y = 1 + 2 * x + np.random.default_rng(0).normal(0, sigma)
    upload_file(explorer, pd.DataFrame({"t": x, "h": y, "error": sigma}).to_csv(index=False))
    set_controls(explorer, sigma=2, degree=1)
    run_code(explorer)
    expected = sm.WLS(y, sm.add_constant(x), sigma**-2).fit(cov_type="fixed scale")
    assert f"χ² = {expected.ssr:.3g} with 8 degrees of freedom" in explorer.readout
    assert get_mark(explorer, "±σ").y_end == pytest.approx(y + sigma)
    table = np.array([row[1:3] for row in explorer.state["coefficients"][1:]], dtype=float)
    assert table[:, 0] == pytest.approx(expected.params)
    assert table[:, 1] == pytest.approx(expected.bse, rel=5e-3)


def test_several_predictors_and_their_equations(explorer):
    a, dates = np.random.default_rng(0).uniform(size=40), pd.date_range("2024-01-01", periods=40)
    y = 3 * a * np.arange(40) + a**2
    frame = pd.DataFrame({"a (m)": a, "y": y, "day": dates, "twice a": 2 * a})
    upload_file(explorer, frame.to_csv(index=False))
    set_controls(explorer, x=0, y=1, x2=2)
    assert run_code(explorer)[1].degree == 2
    assert [explorer.controls[key].is_visible for key in ("x3", "x4")] == [True, False]
    excel, python = explorer.state["equations"]
    assert excel["note"] == "A2 is a (m); B2 is day"
    cells = {"A2": a, "B2": (dates - pd.Timestamp("1899-12-30")).days.to_numpy()}
    assert eval(excel["text"][1:].replace("^", "**"), cells) == pytest.approx(y, abs=1e-6)
    days = (dates - pd.Timestamp(0)).days.to_numpy()
    assert eval(python["text"], {"x0": a, "x1": days}) == pytest.approx(y, abs=1e-6)

    click_point(explorer, y[30], y[30])
    set_controls(explorer, interactions=False, degree=2)
    data, model = run_code(explorer)
    assert y[30] not in data.y and len(model.terms) == 5
    set_controls(explorer, x3=3)
    assert "'twice a' is collinear with 'a (m)'" in explorer.readout
    assert not PYTHON_ADVICE.search(explorer.readout)


def test_a_fit_with_no_degree_of_freedom_says_why_it_has_no_bands(explorer):
    upload_file(explorer, "a,b\n1,2\n2,5\n3,4\n")
    set_controls(explorer, degree=2)
    assert "No bands" in explorer.readout
    run_code(explorer)


def test_an_upload_never_replaces_a_file_and_its_code_runs_in_a_new_process(explorer, tmp_path):
    (old_file := tmp_path / "fall.csv").write_text(old_content := "t,v\n1,2\n2,3\n3,9\n")
    for _ in range(2):
        upload_file(explorer, f"t,v,w\n{ROWS}", "fall.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fall-2.csv", "fall.csv"]
    (tmp_path / "fall-2.csv").write_text(old_content)
    set_controls(explorer, excluded=(4,))
    script = f"import sys; sys.path[:] = {sys.path}\n{explorer.code}"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert result.stdout.decode().strip() == explorer.state["equations"][1]["text"]
    assert old_file.read_text() == (tmp_path / "fall-2.csv").read_text() == old_content


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("../../up.csv", "up.csv"),
        ("polylab.py", "polylab.py.txt"),
        (".polylab.json", "polylab.json.txt"),
        ("~a'\n#.CSV", "_a___.CSV"),
        ("..", "upload.txt"),
        ("é" * 300 + ".csv", "é" * 55 + ".csv"),
    ],
)
def test_an_upload_gets_a_safe_name(explorer, tmp_path, name, expected):
    upload_file(explorer, f"t,v,w\n{ROWS}", name)
    assert [path.name for path in tmp_path.iterdir()] == [expected]
    run_code(explorer)


@pytest.mark.parametrize("directory_name", ["notebooks", "unwritable"])
def test_the_code_finds_a_file_outside_the_working_directory(
    explorer, tmp_path, monkeypatch, directory_name
):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "unwritable").touch()  # unlike a permission, this stops the superuser too
    shell = SimpleNamespace(kernel=None, starting_dir=tmp_path / directory_name)
    monkeypatch.setattr(storage, "get_ipython", lambda: shell)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    upload_file(explorer, f"t,v,w\n{ROWS}", "a.csv")
    assert (tmp_path / "notebooks" / "a.csv").exists() == (directory_name == "notebooks")
    code = explorer.code
    for working_directory in (tmp_path, tmp_path / "notebooks"):  # this kernel's, and a new one's
        monkeypatch.chdir(working_directory)
        exec(code, variables := {})
        assert len(variables["data"]) == 12


@pytest.mark.parametrize(
    ("size", "head", "message"),
    [(0, b"", "is empty"), (MAX_BYTES + 1, b"t,v", "limit of 100 MB"), (9, b"%PDF-", "is a PDF")],
)
def test_an_unreadable_file_is_rejected_before_it_is_sent(explorer, size, head, message):
    with pytest.raises(InvalidSettingsError, match=message):
        explorer.queries["start_upload"]({"id": "a", "name": "a.csv", "size": size}, [head])
    assert not explorer.has_error


def test_an_incomplete_or_superseded_upload_is_rejected(explorer):
    for upload_id in "ab":
        explorer.queries["start_upload"]({"id": upload_id, "name": "a.csv", "size": 9}, [b"t,v"])
    with pytest.raises(InvalidSettingsError, match="interrupted"):
        explorer.queries["upload_chunk"]({"uploadId": "a", "offset": 0}, [b"t,v"])
    explorer.queries["upload_chunk"]({"uploadId": "b", "offset": 0}, [b"t,v"])
    with pytest.raises(InvalidSettingsError, match="interrupted"):
        explorer.queries["finish_upload"]({"uploadId": "b"}, [])


def test_a_workbook_shows_one_sheet_at_a_time(explorer):
    with pd.ExcelWriter(workbook := io.BytesIO(), engine="openpyxl") as writer:
        for name, start_row in (("A", 0), ("B", 3)):
            frame = pd.DataFrame({"t": [1, 2, 3, 4], "h": [5, 7, 8, 11 + start_row]})
            frame.to_excel(writer, sheet_name=name, startrow=start_row, index=False)
        frame[["t"]].to_excel(writer, sheet_name="One column", index=False)
    upload_file(explorer, workbook.getvalue(), "runs.xlsx")
    assert "From sheet “A”" in explorer.readout and explorer.controls["sheet"].is_visible
    set_controls(explorer, sheet="B")
    assert "From sheet “B”" in explorer.readout
    assert explorer.controls["x"].options == (("t", 2), ("h", 3))
    preview = explorer.queries["preview"]()
    line, cells = preview["rows"][-1]
    assert cells == ["4", "14"] and preview["roles"] == [(0, "x"), (1, "y")]
    assert preview["names"] == ["t", "h"]
    explorer.handle_message({"type": "toggle_row", "line": line}, [])
    for _, title in explorer.controls["sheet"].options:
        set_controls(explorer, sheet=title)
    set_controls(explorer, sheet="A")
    assert run_code(explorer)[0].y.tolist() == [5, 7, 8, 11]
    set_controls(explorer, sheet="B")
    assert run_code(explorer)[0].y.tolist() == [5, 7, 8]
    upload_file(explorer, f"t,v,w\n{ROWS}")
    assert not explorer.controls["sheet"].is_visible and "sheet" not in explorer.readout
    set_controls(explorer, source="file: runs.xlsx")
    assert run_code(explorer)[0].y.tolist() == [5, 7, 8]
    set_controls(restarted := lab.explore.workbench(), source="file: runs.xlsx")
    assert restarted.code == explorer.code


def test_each_source_keeps_its_columns_options_left_out_rows_and_degree(explorer):
    set_controls(explorer, excluded=(7,), degree=9)
    expected = {"fuel_economy": explorer.code}
    upload_file(explorer, f"t,v,w\n{ROWS}12,3,lost", "a.csv")
    set_controls(explorer, y=2, na_values=["lost"], excluded=(4,), degree=5)
    expected["file: a.csv"] = explorer.code
    upload_file(explorer, "t,v\n1,2\n2,3\n3,9\n4,9", "a.csv")
    assert explorer.controls["excluded"].value == ()
    expected["file: a-2.csv"] = explorer.code
    upload_file(explorer, "just words\n", "invalid.csv")
    for source, code in 2 * list(expected.items()):
        set_controls(explorer, source=source)
        assert code and explorer.code == code
        set_controls(explorer, source="file: invalid.csv")
        assert explorer.has_error


def test_a_files_settings_outlast_the_kernel_until_its_content_changes(explorer, tmp_path):
    upload_file(explorer, f"t,v,w\n{ROWS}12,3,lost", "a.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
    set_controls(explorer, excluded=(5,))
    first_code = explorer.code
    set_controls(explorer, y=2, na_values=["lost"], excluded=(4,), degree=5)

    def open_in_new_workbench():
        set_controls(restarted := lab.explore.workbench(), source="file: a.csv")
        return restarted

    restarted = open_in_new_workbench()
    assert (restarted.code, restarted.readout) == (explorer.code, explorer.readout)
    assert "Left out: line 4;" in restarted.readout and run_code(restarted)[1].degree == 5
    set_controls(restarted, y=1, na_values=None)
    assert restarted.code == first_code
    (tmp_path / "a.csv").write_text(f"t,v,w\n{ROWS}")
    assert "Left out" not in open_in_new_workbench().readout


@pytest.mark.parametrize(
    ("version", "fits", "expected"),
    [
        (1, '{"2": {"excluded": [3], "degree": 4, "suggested_degree": 1}}', (2, (3,), 4)),
        (2, "{}", (1, (), 2)),
        (1, "[]", (1, (), 2)),
        (1, '{"2": ', (1, (), 2)),
    ],
)
def test_stored_settings_open_unless_they_are_newer_or_damaged(
    explorer, tmp_path, version, fits, expected
):
    content = f"t,v,w\n{ROWS}".encode()
    (tmp_path / ".a.csv.workbench.json").write_text(
        f'{{"version": {version}, "sha256": "{hashlib.sha256(content).hexdigest()}", "sheet": "",'
        f'"columns": {{"0:3": {{"x": 0, "y": 2}}}}, "options": {{}}, "fits": {fits}}}'
    )
    upload_file(explorer, content, "a.csv")
    assert tuple(explorer.controls[key].value for key in ("y", "excluded", "degree")) == expected


def test_reset_keeps_the_file_and_its_columns(explorer):
    upload_file(explorer, f"t,v,w\n{ROWS}")
    set_controls(explorer, y=2)
    expected = explorer.code
    for excluded in [(), (4,)]:
        set_controls(explorer, excluded=excluded, degree=5)
        explorer.reset()
        assert explorer.code == expected


def test_the_menu_lists_the_directorys_files_and_reads_one_when_chosen(explorer, tmp_path):
    for name in ["it's.csv", "deleted.txt", "a.ipynb", ".hidden.csv", "~$lock.xlsx"]:
        (tmp_path / name).write_text("not read yet")
    restarted = lab.explore.workbench()
    assert restarted._create_still() == explorer._create_still()
    added = restarted.controls["source"].options[len(explorer.controls["source"].options) :]
    assert [text for text, _ in added] == ["file: deleted.txt", "file: it's.csv"]
    (tmp_path / "deleted.txt").unlink()
    for extra_row, row_count in [("", 12), ("12,150,0", 13)]:
        (tmp_path / "it's.csv").write_text(f"t,v,w\n{ROWS}{extra_row}")
        set_controls(restarted, source="file: it's.csv")
        assert len(run_code(restarted)[0]) == row_count and "it's.csv" in restarted.code
        set_controls(restarted, source="file: deleted.txt")
        assert "deleted.txt cannot be read" in restarted.readout and not restarted.picture.panels
        assert not restarted.queries["preview"]()["rows"]
    assert len(list(tmp_path.iterdir())) == 4


def test_a_file_with_decimal_commas_gets_an_excel_equation_with_them(explorer):
    upload_file(explorer, "t;h\n0;0,5\n1;1,75\n2;3\n3;4,25")
    set_controls(explorer, degree=1)
    point, comma, _ = (equation["text"] for equation in explorer.state["equations"])
    assert (point, comma) == ("=0.5 + 1.25*A2", "=0,5 + 1,25*A2")
    upload_file(explorer, "t,h\n0,0.5\n1,1.75\n2,3\n3,4.25")
    assert len(explorer.state["equations"]) == 2


@pytest.mark.parametrize("name", ["Uncertainty (g)", "sigma", "SD", "error", "Wednesday"])
def test_a_column_named_like_an_uncertainty_is_suggested_as_sigma(explorer, name):
    upload_file(explorer, f"t,h,{name}\n1,2,0.1\n2,5,0.3\n3,6,0.2\n4,9,0.1")
    assert (f"If “{name}” is the uncertainty" in explorer.readout) == (name != "Wednesday")
    set_controls(explorer, sigma=2)
    assert "is the uncertainty" not in explorer.readout and "χ²" in explorer.readout


def test_further_predictors_are_labelled_with_ordinals(explorer):
    assert [explorer.controls[key].description for key in ("x2", "x10")] == ["second x", "tenth x"]


@pytest.mark.parametrize("row_count", [20, 600])
@pytest.mark.parametrize("kind", ["numbers", "dates", "several"])
def test_the_code_for_a_given_dataset_needs_no_variable(explorer, tmp_path, kind, row_count):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(row_count, 2) if kind == "several" else row_count)
    x = (1_700_000_000_000 + 1e9 * x).astype(int).astype("M8[ms]") if kind == "dates" else x
    x_label = (MARKUP, 'b"\n') if kind == "several" else MARKUP
    y, sigma = rng.normal(size=row_count), rng.uniform(1, 2, row_count)
    expected = lab.Dataset(x, y, x_label=x_label, y_label='"""\n', sigma=sigma)
    explorer = lab.explore.workbench(expected)
    set_controls(explorer, degree=2)
    assert not list(tmp_path.iterdir())
    data, _ = run_code(explorer)
    pd.testing.assert_frame_equal(data.to_frame(), expected.to_frame(), check_exact=True)
    assert len(list(tmp_path.iterdir())) == (row_count == 600)


def test_a_slow_analysis_is_acknowledged_before_it_starts():
    explorer = lab.explore.workbench(lab.make_data(n=300_000, rng=0))
    frames = []
    explorer._channel.observe(lambda change: frames.append(change.new), "frame")
    explorer.handle_message({"type": "toggle_row", "line": 1, "id": "a"}, [])
    assert [frame["requestId"] for frame in frames] == ["a", "a"]
    assert frames[0]["readout"] == "Fitting the rows…"
    assert "299,999 rows fitted" in frames[1]["readout"]


@pytest.mark.parametrize(
    ("prefix", "second_x", "expected"),
    [("", None, "term"), ("", 2, "term"), ("2024-01-", None, "term (dates in days since 1970)")],
)
def test_the_coefficient_table_names_the_unit_of_dates(explorer, prefix, second_x, expected):
    rows = "".join(f"{prefix}{day},{day % 4},{day**2 % 7}\n" for day in range(10, 25))
    upload_file(explorer, f"t,v,w\n{rows}")
    set_controls(explorer, x2=second_x)
    assert explorer.state["coefficients"][0][0] == expected

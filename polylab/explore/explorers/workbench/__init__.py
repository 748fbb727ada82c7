"""The workbench: from a file to an equation, and the code that repeats the analysis.

`upload` receives a file, `files` lists and remembers each one, `file_source` reads one as its menus
say, and `storage` keeps it beside the notebook; `sources` has the other kinds of data. `analysis`
fits the rows, `panels` draws the fit, and `report` writes it as text. `widget` connects them to the
controls.
"""

from polylab.data.dataset import Dataset
from polylab.explore.explorers.workbench.widget import Workbench
from polylab.explore.inputs import check_predictor


def workbench(data: Dataset | None = None) -> Workbench:
    """Analyse an uploaded file, a pasted table or a bundled data set, without writing Python.

    Left, the fit with its 95% bands, or observed against predicted for several predictors. Middle,
    the residuals. Right, the errors by degree: the slider starts at the degree that
    cross-validation suggests. Click a point, or a row of the table, to leave it out. Beneath are
    the coefficients, the equation for Excel and for Python, and the code that repeats the analysis.

    It takes any file that `read_xy` takes, and stores it beside the notebook for that code to
    read. An existing file is never replaced. The data menu lists the files that are there,
    and each keeps its columns, left-out rows and degree, after a kernel restart too.

    Parameters
    ----------
    data : Dataset, optional
        The data to start with. The code lists its values, or, if there are over 500, reads them
        from a .npz file that is stored when the code is first requested.

    Returns
    -------
    Explorer
        Its `code` runs in a new kernel, and is empty while there is no fit. Its controls are
        ``source``, ``upload``, ``degree``, ``suggest``, ``interactions``, ``restore`` and
        ``excluded``, a tuple of a file's line numbers, or else of row numbers from 1. For a file,
        ``x``, ``x2`` to ``x10``, ``y`` and ``sigma`` hold column positions on the workbook's
        ``sheet``, and each option of `read_xy`, such as ``decimal``, has a menu of that name.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.workbench()
    >>> explorer.controls["source"].value = "stopping_distance"
    >>> explorer.controls["degree"].value = 2
    >>> print(explorer.code)
    import polylab as lab
    <BLANKLINE>
    data = lab.datasets.stopping_distance()
    model = lab.fit(data.x, data.y, degree=2)
    lab.plot.fit(model, data, bands=True, equation=True)
    print(model.equation())
    """
    if data is not None and not (isinstance(data, Dataset) and data.x.ndim == 2):
        check_predictor(data)
    return Workbench(data)

"""Real data sets that ship with the course. Each carries its credit in `.source`."""

from pathlib import Path

import numpy as np

from polylab._utils.validation import check_integer
from polylab.data.dataset import Dataset

__all__ = [
    "census",
    "cherry_trees",
    "co2",
    "dnase",
    "fuel_economy",
    "helmet",
    "phone_calls",
    "stopping_distance",
]

TABLE_DIRECTORY = Path(__file__).with_name("tables")
DNASE_RUN_COUNT = 11


def stopping_distance() -> Dataset:
    """Load the stopping distances of 50 cars of the 1920s.

    Returns
    -------
    Dataset
        Stopping distance in feet, against speed in miles per hour.

    Examples
    --------
    >>> import polylab as lab
    >>> len(lab.datasets.stopping_distance())
    50
    """
    source = "Ezekiel (1930), Methods of Correlation Analysis; R's datasets::cars"
    return _load_pairs("stopping_distance", "speed (mph)", "stopping distance (ft)", source)


def fuel_economy() -> Dataset:
    """Load the fuel economy of 392 car models of 1970 to 1982.

    Returns
    -------
    Dataset
        Fuel economy in miles per US gallon, against engine power in horsepower.

    Examples
    --------
    >>> import polylab as lab
    >>> len(lab.datasets.fuel_economy())
    392
    """
    source = "Quinlan (1993), Auto MPG, UCI Machine Learning Repository, CC BY 4.0; R's ISLR::Auto"
    return _load_pairs("fuel_economy", "engine power (hp)", "fuel economy (mpg)", source)


def census() -> Dataset:
    """Load the population of the United States at each census from 1790 to 2000.

    Returns
    -------
    Dataset
        Population in millions, against the year.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.datasets.census().x[:3]
    array([1790., 1800., 1810.])
    """
    source = "US Census Bureau; R's carData::USPop"
    return _load_pairs("census", "year", "US population (millions)", source)


def co2() -> Dataset:
    """Load the weekly carbon dioxide readings at Mauna Loa from 1958 to 2001.

    Returns
    -------
    Dataset
        Concentration in parts per million, against the date. Weeks with no reading are left out,
        and counted in `dropped`.

    Examples
    --------
    >>> import polylab as lab
    >>> readings = lab.datasets.co2()
    >>> str(readings.x[0]), readings.dropped
    ('1958-03-29', 59)
    """
    source = "Keeling and Whorf (2004), Scripps Institution of Oceanography; statsmodels' co2"
    return _load_pairs("co2", "date", "CO₂ (ppm)", source, x_type="datetime64[D]")


def helmet() -> Dataset:
    """Load the head's acceleration in a simulated motorcycle crash, used to test helmets.

    Returns
    -------
    Dataset
        Acceleration in g, against the time after impact in milliseconds.

    Examples
    --------
    >>> import polylab as lab
    >>> len(lab.datasets.helmet())
    133
    """
    source = "Silverman (1985), J. Royal Statistical Society B 47, 1-52; R's MASS::mcycle"
    return _load_pairs("helmet", "time after impact (ms)", "acceleration (g)", source)


def cherry_trees() -> Dataset:
    """Load the timber volume of 31 felled black cherry trees, which has two predictors.

    Returns
    -------
    Dataset
        Volume in cubic feet. The columns of x are the trunk's diameter in inches, measured 4.5
        feet above the ground, and the tree's height in feet.

    Examples
    --------
    >>> import polylab as lab
    >>> trees = lab.datasets.cherry_trees()
    >>> trees.x.shape, trees.x_label
    ((31, 2), ('diameter (in)', 'height (ft)'))
    """
    source = "Ryan, Joiner and Ryan (1976), The Minitab Student Handbook; R's datasets::trees"
    table, x_labels = _read_table("cherry_trees"), ("diameter (in)", "height (ft)")
    return Dataset(table[:, :2], table[:, 2], None, x_labels, "volume (ft³)", source=source)


def phone_calls() -> Dataset:
    """Load the yearly number of international telephone calls from Belgium, 1950 to 1973.

    The values for 1964 to 1969 are outliers: they record the minutes of calls, and not their
    number. Those for 1963 and 1970 are partly affected.

    Returns
    -------
    Dataset
        Calls in millions, against the year.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.datasets.phone_calls().y[12:16]
    array([ 16.1,  21.2, 119. , 124. ])
    """
    source = "Rousseeuw and Leroy (1987), Robust Regression and Outlier Detection; R's MASS::phones"
    return _load_pairs("phone_calls", "year", "calls (millions)", source)


def dnase(run: int = 1) -> Dataset:
    """Load one calibration run of an assay (ELISA) for the protein DNase in rat serum.

    Parameters
    ----------
    run : int, default 1
        From 1 to 11. Each run has a calibration curve of its own.

    Returns
    -------
    Dataset
        Optical density, which has no unit, against the known concentration in ng/ml. Each of eight
        concentrations is measured twice.

    Raises
    ------
    ValueError, TypeError
        If `run` is not an integer from 1 to 11.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.datasets.dnase(run=2).y[-2:]
    array([1.932, 1.914])
    """
    run = check_integer(run, "run", 1, DNASE_RUN_COUNT)
    source = (
        "Davidian and Giltinan (1995), Nonlinear Models for Repeated Measurement Data; "
        "R's datasets::DNase"
    )
    table = _read_table("dnase")
    _, x, y = table[table[:, 0] == run].T
    return Dataset(x, y, None, "DNase concentration (ng/ml)", "optical density", source=source)


def _read_table(name: str, dtype: str = "float64") -> np.ndarray:
    return np.loadtxt(TABLE_DIRECTORY / f"{name}.csv", dtype, delimiter=",", skiprows=1)


def _load_pairs(
    name: str, x_label: str, y_label: str, source: str, x_type: str = "float64"
) -> Dataset:
    table = _read_table(name, f"{x_type}, float64")
    x, y = table["f0"], table["f1"]
    is_missing = np.isnan(y)
    return Dataset(
        x[~is_missing], y[~is_missing], None, x_label, y_label, int(is_missing.sum()), source
    )

"""The plain statement of what each result means, in Fractions."""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[1] / "data"
WRIGHT = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]
MINI = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]


def fractions(column):
    return [Fraction(value) for value in (column.tolist() if hasattr(column, "tolist") else column)]


def rounded(value):
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def root(value):
    """Correctly rounded: an odd last bit, far below a double's, stands for any remainder."""
    bits = 200 + max(0, value.denominator.bit_length() - value.numerator.bit_length())
    scaled = value * 4**bits
    whole = math.isqrt(math.floor(scaled))
    return rounded(Fraction(whole | (whole * whole != scaled), 2**bits))


def five_sums(x, y, weights=None):
    """weight, x, y, xx, xy and yy, through integers on one grid, which is far quicker."""
    columns = [fractions(x), fractions(y), fractions([1] * len(x) if weights is None else weights)]
    units = [max((value.denominator for value in column), default=1) for column in columns]
    x, y, w = (
        np.array([value.numerator * (unit // value.denominator) for value in column], object)
        for column, unit in zip(columns, units, strict=True)
    )
    ux, uy, uw = units
    terms = (
        (w, 1),
        (w * x, ux),
        (w * y, uy),
        (w * x * x, ux * ux),
        (w * x * y, ux * uy),
        (w * y * y, uy * uy),
    )
    return tuple(Fraction(int(products.sum()), unit * uw) for products, unit in terms)


def centred(x, y, weights=None):
    """weight, the means, Sxx, Sxy and Syy."""
    w, sx, sy, xx, xy, yy = five_sums(x, y, weights)
    return w, sx / w, sy / w, xx - sx * sx / w, xy - sx * sy / w, yy - sy * sy / w


def same(a, b):
    """Equality under which NaN equals NaN."""
    return a == b or (a != a and b != b)


def cases(kind):
    return [case for case in json.loads((DATA / "cases.json").read_text()) if case["kind"] == kind]


def case_columns(case):
    return [
        np.array([float(v) if isinstance(v, str) else v for v in case[name]], case[dtype])
        for name, dtype in (("x", "dtype"), ("y", "y_dtype"))
        if name in case
    ]


def digits(value, certified):
    """NIST's log relative error, capped at 15."""
    certified = Fraction(certified)
    error = abs(Fraction(value) - certified) / (abs(certified) or 1)
    return min(15, -math.log10(error)) if error else 15


def nist(reference_data, name):
    """A set's certified entry, and its columns with y first."""
    entry = json.loads((reference_data / "nist/certified.json").read_text())[name]
    table = np.loadtxt(reference_data / "nist" / entry["file"], delimiter=",", skiprows=1, ndmin=2)
    return entry, table.T

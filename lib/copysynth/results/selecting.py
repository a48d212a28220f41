"""Picking rows of a table."""

from typing import Any

import numpy as np
import pandas as pd


def select(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The rows in which each named column has the given value."""
    return table[np.logical_and.reduce([table[column] == value for column, value in wanted.items()])]

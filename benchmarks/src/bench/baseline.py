"""One unconstrained ridge fit of 300 random neurons, with no tuning and no proof.

Usage: baseline.py TRAIN.csv TEST.csv. Both hold three inputs and then three outputs.
Prints the seconds of each phase and the test error as JSON.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray

INPUTS = 3
NEURONS = 300
RIDGE = 1e-5
# Blocks that stay in the cache are quicker than one matrix of all the rows, and far smaller.
BLOCK_ROWS = 2048

Matrix = NDArray[np.float64]


def hidden(inputs: Matrix, weights: Matrix) -> Matrix:
    """tanh is the logistic function up to scale, and NumPy computes it in one vectorised call."""
    activity: Matrix = inputs @ weights
    np.tanh(activity, out=activity)
    return activity


def scaled(rows: Matrix, low: Matrix, high: Matrix) -> Matrix:
    """The inputs mapped to ±1, and a column of ones for the biases."""
    inputs = 2 * (rows[:, :INPUTS] - low) / (high - low) - 1
    return np.column_stack([inputs, np.ones(len(rows))])


def main() -> None:
    start = time.perf_counter()
    rows = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
    seconds = {"reading": time.perf_counter() - start, "hidden_layer": 0.0, "gram": 0.0}

    low, high = rows[:, :INPUTS].min(axis=0), rows[:, :INPUTS].max(axis=0)
    weights = np.random.default_rng(0).uniform(-1, 1, (INPUTS + 1, NEURONS))
    gram = RIDGE * np.eye(NEURONS)
    cross = np.zeros((NEURONS, rows.shape[1] - INPUTS))
    for first in range(0, len(rows), BLOCK_ROWS):
        block = rows[first : first + BLOCK_ROWS]
        start = time.perf_counter()
        activity = hidden(scaled(block, low, high), weights)
        middle = time.perf_counter()
        gram += activity.T @ activity
        cross += activity.T @ block[:, INPUTS:]
        seconds["hidden_layer"] += middle - start
        seconds["gram"] += time.perf_counter() - middle

    start = time.perf_counter()
    read_out = np.linalg.solve(gram, cross)
    seconds["read_out"] = time.perf_counter() - start

    test = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1)
    errors = hidden(scaled(test, low, high), weights) @ read_out - test[:, INPUTS:]
    timings = [{"phase": phase, "seconds": value} for phase, value in seconds.items()]
    rmse = float(np.sqrt(np.mean(errors**2)))
    print(json.dumps({"timings": timings, "test_rmse": rmse}))


if __name__ == "__main__":
    main()

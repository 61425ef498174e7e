"""Fits one of the champion's networks."""

import numpy as np

from mexican_train.bots.champion import sizes as shape
from mexican_train.bots.champion.inputs import COUNT as INPUTS

BATCH = 1024


class Learner:
    """Adam on the squared error, with standardised inputs.

    A sample is inputs and outcomes in groups, and which places of each group are filled. With
    `is_relative`, only the differences within a group count.
    """

    def __init__(self, sample, generator, is_relative):
        self.is_relative = is_relative
        rows = sample[0][sample[2]].astype(np.float32)
        self.mean, self.spread = rows.mean(0), np.maximum(rows.std(0), 0.35)
        self.mean[0], self.spread[0] = 0, 1  # the constant input
        self.generator = generator
        self.weights = [
            generator.normal(0, 0.08, (INPUTS, shape.UNITS)).astype(np.float32),
            generator.normal(0, 0.5, shape.UNITS).astype(np.float32),
        ]
        self.speeds = [np.zeros_like(each) for each in self.weights]
        self.sizes = [np.ones_like(each) for each in self.weights]
        self.average = [each.copy() for each in self.weights]

    def raw(self, hidden):
        """The same layer for inputs that are not standardised."""
        raw = hidden / self.spread[:, None]
        raw[0] -= self.mean @ raw
        return raw

    def train(self, data, steps, rate):
        for _ in range(steps):
            x, y, filled = data[self.generator.integers(len(data))]
            rows = self.generator.integers(len(y), size=BATCH)
            self.step(x[rows], y[rows], filled[rows].astype(np.float32), rate)

    def step(self, x, y, filled, rate):
        hidden, output = self.weights
        x = x.reshape(-1, INPUTS).astype(np.float32)
        levels = np.maximum(x @ self.raw(hidden), 0)
        error = ((levels @ output).reshape(y.shape) - y) * filled
        if self.is_relative:
            error -= error.sum(1, keepdims=True) / filled.sum(1, keepdims=True)
        error = (error * filled).reshape(-1) / BATCH
        slope = x.T @ ((levels > 0) * error[:, None]) * output
        slopes = [(slope - np.outer(self.mean, slope[0])) / self.spread[:, None], error @ levels]
        for index, slope in enumerate(slopes):
            self.speeds[index] += 0.1 * (slope - self.speeds[index])
            self.sizes[index] += 0.005 * (slope * slope - self.sizes[index])
            change = self.speeds[index] / (np.sqrt(self.sizes[index]) + 1e-8)
            self.weights[index] -= rate * (change * (1, 4)[index] + 0.02 * self.weights[index])
            self.average[index] += 0.002 * (self.weights[index] - self.average[index])

    def stored(self):
        """Whole-number weights. Each unit is scaled to use the range that is allowed."""
        hidden = self.raw(self.average[0])
        gain = shape.MAX_WEIGHT / np.maximum(abs(hidden[1:]).max(0), abs(hidden[0]) / 100)
        return {
            "hidden": np.rint(hidden * gain).astype(int).tolist(),
            "output": np.rint(self.average[1] * shape.SCALE**2 / gain).astype(int).tolist(),
        }

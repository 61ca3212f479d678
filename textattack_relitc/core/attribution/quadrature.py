"""Integrating gradients along a path, with the points where they matter.

A trained classifier changes its mind within a short stretch of the path from the baseline to the
text, and is flat elsewhere. Each gradient comes with the output at its point, so the error of
every interval can be read off: it is how far the interval's integral is from its change in output.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator

Floats = NDArray[np.float64]

_BEND = 0.1  # weight of a change in the gradients that leaves their sum as it was
_NARROWEST = 2.0**-12  # a gap that outlasts this is rounding, which no point can close
_GRID = 1025
_CANCELLING = 3  # the intervals' errors may be this many times the error of their sum


class PathIntegral:
    """One text's path, from 0 at the baseline to 1 at the text. No point is ever thrown away."""

    def __init__(self, tokens: int) -> None:
        self.points, self._outputs = np.zeros(0), np.zeros(0)
        self._slopes = np.zeros((0, tokens))
        self.scores, self.error = np.zeros(tokens), np.inf

    def add(self, points: Floats, outputs: Floats, slopes: Floats) -> None:
        """`slopes` is (points, tokens): each token's part in the derivative of the output."""
        order = np.argsort(np.concatenate([self.points, points]))
        self.points, self._outputs, self._slopes = (
            np.concatenate(parts)[order]
            for parts in ((self.points, points), (self._outputs, outputs), (self._slopes, slopes))
        )
        running = PchipInterpolator(self.points, self._slopes).antiderivative()(self.points)
        self.scores = running[-1]
        gaps = np.diff(running.sum(1) - self._outputs)
        gap = max(abs(gaps.sum()), abs(gaps).sum() / _CANCELLING)
        self.error = max(0.0, gap - 1e-5) / max(abs(self.scores).sum(), 1e-12)

    def rule(self, count: int) -> Floats:
        """Points and weights, as two rows, to approximate the integral of a path like this one.

        The points crowd where this path is steep. They follow the root of the slopes and not the
        slopes themselves, since an edit can move the steep stretch a little.
        """
        grid = np.linspace(0, 1, _GRID)
        density = PchipInterpolator(self.points, abs(self._slopes).sum(1) ** 0.5)(grid) + 1e-12
        shares = (np.arange(count) + 0.5) / count
        points = np.interp(shares, density.cumsum() / density.sum(), grid)
        return np.stack([points, density.mean() / np.interp(points, grid, density) / count])

    def next_points(self, count: int) -> Floats:
        """The middles of the intervals that are least sure."""
        widths, totals = np.diff(self.points), self._slopes.sum(1)
        gaps = abs(np.diff(self._outputs) - widths * (totals[1:] + totals[:-1]) / 2)
        bends = widths * abs(np.diff(self._slopes, axis=0)).sum(1)
        # The widths break ties, as on a straight path.
        errors = (gaps + _BEND * bends) * (widths > _NARROWEST) + 1e-9 * widths
        worst = np.argsort(-errors)[:count]
        return self.points[worst] + widths[worst] / 2

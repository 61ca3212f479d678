"""The words for what has become of a term's strength from one model to the next."""

CHANGES = ("reversed", "new", "worse", "same", "better", "fixed")  # the worst first

# A term has grown if its strength has risen by this much, and by half of what it was. Retraining
# on other rows moves strengths by less; docs/benchmarks.md has the measurement.
LEAST_RISE, _LEAST_SHARE = 0.35, 0.5


def has_grown(before: float, after: float) -> bool:
    return after - max(before, 0) >= max(LEAST_RISE, _LEAST_SHARE * before)


def remnant(before: float, after: float, least: float) -> str:
    """Of a finding. One that lay just beside the `least` strength is not fixed by a drift."""
    if has_grown(before, after):
        return "worse"
    if after <= -LEAST_RISE:
        return "reversed"
    if before - after >= least and after < before / 4:
        return "fixed"
    return "better" if before - after >= max(2 * least, before / 3) else "same"

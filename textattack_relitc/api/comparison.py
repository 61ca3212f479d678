"""`compare`: one table of how far each explainer can be trusted."""


def compare() -> None:
    raise NotImplementedError

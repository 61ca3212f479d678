"""Each kind of model that a user may give, as a `Classifier`. TextAttack is not imported."""

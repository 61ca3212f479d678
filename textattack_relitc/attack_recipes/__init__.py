"""Recipes for TextAttack."""

import textattack_relitc.host  # noqa: F401  (imports TextAttack safely)

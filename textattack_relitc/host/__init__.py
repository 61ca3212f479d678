"""All that adapts to TextAttack or patches it. Importing this package imports TextAttack safely."""

from textattack_relitc.host.startup import load_textattack

load_textattack()

"""The `textattack-relitc` command. Heavy imports wait until a command needs them."""

"""The metrics of section 3.3 of the RELITC paper, and judge agreement."""

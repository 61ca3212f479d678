"""Reading rows of texts from files, data sets and Python values."""

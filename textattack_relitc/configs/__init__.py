"""A frozen dataclass for each job and recipe. Importing one loads no heavy library."""

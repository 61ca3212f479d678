"""The Python entry points, a file for each job."""

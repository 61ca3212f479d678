"""The one way to run a job: its loop, its workers, its output, and resuming."""

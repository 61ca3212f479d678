"""The what-if page: its answers, its server, and the same in a notebook."""

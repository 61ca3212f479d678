# The tools are those of the project's own environment, so that they agree with `.ci/run`.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi, jupyter]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, pyi, jupyter]
      - id: layers
        name: imports run one way
        entry: lint-imports
        language: system
        types: [python]
        pass_filenames: false

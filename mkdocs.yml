site_name: textattack-relitc
site_description: Counterfactuals, explanation audits and shortcut finding for text classifiers
strict: true

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

nav:
  - Overview: index.md
  - Getting started: getting-started.md
  - Tasks:
      - Explain a prediction: counterfactuals.md
      - Try it live: what-if.md
      - Sign off a model: shortcuts.md
      - Release gates: check.md
      - Attack an explanation: auditing.md
      - Choose an explainer: comparing.md
      - Augment data: augmenting.md
      - Extend the search: search.md
      - Fit an editor: fitting.md
      - Share a report: report.md
  - Reference:
      - Your classifier: classifiers.md
      - Prompted and paid models: prompted.md
      - Options: options.md
      - Records: records.md
      - Mixing with TextAttack: mixing.md
      - Scaling: scaling.md
      - Python API: api.md
  - About:
      - Benchmarks: benchmarks.md
      - The editor and the critic: models.md
      - Architecture: architecture.md

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [.ci/api_options.py]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            merge_init_into_class: true
            docstring_options: {warn_missing_types: false}

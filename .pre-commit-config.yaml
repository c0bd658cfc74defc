# .ci/run runs these same hooks on every file. They use the tools that CONTRIBUTING.md installs, and no network.
repos:
  - repo: local
    hooks:
      - id: clang-format
        name: clang-format
        entry: clang-format-19 -i
        language: system
        files: \.(c|h|cpp|hpp|cu|js)$
      - id: ruff-format
        name: ruff format
        entry: build/venv/bin/ruff format
        language: system
        types_or: [python, markdown, toml]
        pass_filenames: false
      - id: ruff-check
        name: ruff check
        entry: build/venv/bin/ruff check
        language: system
        types_or: [python, toml]
        pass_filenames: false
      - id: mypy-package
        name: mypy, the package
        entry: build/venv/bin/mypy
        language: system
        files: ^(python/gpuspec/|pyproject\.toml)
        pass_filenames: false
      - id: mypy-scripts
        name: mypy, the scripts
        entry: >-
          build/venv/bin/mypy --strict --scripts-are-modules bench scripts/check-hardware scripts/hardware_checks
          scripts/api-reference scripts/api_reference scripts/releasing
        language: system
        files: ^(scripts|bench)/
        pass_filenames: false

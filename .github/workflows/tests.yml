name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11"}
          - {os: macos-latest, python: "3.13"}
          - {os: windows-latest, python: "3.13"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      OMP_NUM_THREADS: "1"
      UV_TORCH_BACKEND: cpu # the CUDA build would fill the runner's disk
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - run: uv pip install --editable ".[dev]"
      - run: ruff check .
      - run: ruff format --check .
      - run: mypy
      - name: Load, train, back up and restore, as a user would
        shell: bash
        working-directory: ${{ runner.temp }}
        run: |
          ingest generate synthetic --users 300 --tweets 4000
          ingest load synthetic/tweets.jsonl synthetic/follows.csv
          ingest labels synthetic/bot.csv --task bot
          mkdir model
          analytics train --task bot --out model
          analytics report report
          cypher run "RETURN 'Привет 🐦' AS text" --format csv > text.csv
          grep "Привет 🐦" text.csv
          cypher backup kept.zip
          cypher restore kept.zip --yes
          analytics refresh
          cypher stop
      - run: pytest --numprocesses 2 --dist loadfile
        env:
          PYTHONUTF8: "1" # for the samples that tests write. The step above runs without it.

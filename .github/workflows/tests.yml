name: Tests

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # weekly, to catch a new release of a dependency that breaks a lesson

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the compatibility tests take the first release from the history
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: The README's test command
        if: runner.os != 'Windows'
        run: python3 -m venv .venv && .venv/bin/python -m pip install -e ".[test]" && .venv/bin/python -m pytest
      - name: The README's test command, for Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: python -m venv .venv && .venv\Scripts\python -m pip install -e ".[test]" && .venv\Scripts\python -m pytest

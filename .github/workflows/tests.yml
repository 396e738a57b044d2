name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  full:
    name: Linux, every test
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # The system packages are Debian's. On Ubuntu, Chromium and Firefox are snaps.
    container:
      image: python:3.11-bookworm
      options: --init --shm-size 2g
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Trust the checkout, which another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  quick:
    name: ${{ matrix.os }}, lasso_path and the quick tests
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install as the README says
        run: python -m pip install -e .
      - run: python render.py lasso_path
      - uses: actions/upload-artifact@v4
        with:
          name: lasso_path-${{ matrix.os }}
          path: output/lasso_path.*
          if-no-files-found: error
      - name: Install the libraries that Manim compiles against
        if: runner.os == 'macOS'
        run: brew install cairo pango pkgconf
      - name: Install the locked test dependencies
        run: python -m pip install uv && uv sync --frozen --all-extras --group test
      - name: Run the tests of `make test-fast`
        run: >-
          uv run --no-sync python -m pytest -q -n auto --dist worksteal
          tests/models tests/data tests/settings tests/kit tests/test_results.py tests/test_structure.py

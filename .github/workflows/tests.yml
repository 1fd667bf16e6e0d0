name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The README's two commands, as a user runs them.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Let Git make the links in .typing
        run: git config --global core.symlinks true
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: python run.py demo
      - run: python run.py test -q

  # The slow tests, lint, types, the site and the wheel.
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Install the programs that some tests compare with
        run: sudo apt-get update -qq && sudo apt-get install -y -qq swi-prolog-nox eprover espeak-ng
      - run: .ci/run
        env:
          CI: "" # or it would install those itself, as if it were root
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: build/site/html

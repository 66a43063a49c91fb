# docs/platforms.md says which of these systems have been tested.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Every test and check, less those on the corpus, which is not in the repository.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      image: debian:12
      # For the tests that attach to a process or sample it, and for the roots of newer suites.
      options: --init --privileged
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git make zstd
      - uses: actions/checkout@v4
        with:
          # The releases that tests/release compares with are built from the history.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/holdfast
            ~/.cache/ccache
          key: linux-${{ github.sha }}
          restore-keys: linux-
      - run: make WERROR=ON test-all lint
      - run: make package package-windows
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages/holdfast*
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: build/windows/holdfast-*.zip

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ocaml/setup-ocaml@v3
        with:
          ocaml-compiler: "5.3"
      - run: brew install cmake ninja pkgconf node zstd jansson pcre2 utf8proc libmicrohttpd cmocka
      - run: make install PREFIX="$RUNNER_TEMP/prefix"
      - name: Run the unit tests
        run: cmake --build build/linux --target unit_tests && ctest --test-dir build/linux --output-on-failure
      - run: opam pin add --yes holdfast .
      - run: opam exec -- node tests/install/linked_leak.mjs "$RUNNER_TEMP/prefix/bin/holdfast"
      - run: opam install --yes ocamlfind && opam exec -- make test-portable

  # The executable is cross-built, so this job takes the zip from the first.
  windows:
    needs: linux
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ocaml/setup-ocaml@v3
        with:
          ocaml-compiler: "5.3"
      - run: opam pin add --yes holdfast .
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - run: unzip -q holdfast-*.zip
      - run: opam exec -- node tests/install/linked_leak.mjs holdfast-*/holdfast.exe

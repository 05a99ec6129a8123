name: ci
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # a test builds the released commit
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # The runner's conda fetches the pinned programs, and the node test needs root.
      - run: sudo env "PATH=$PATH:$CONDA/bin" .ci/run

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
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0 # a test builds the released commit
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26" # its newest patch, as in the image's builder
          check-latest: true
      # The runner's conda fetches the pinned programs, and the node test needs root.
      - run: sudo env "PATH=$PATH:$CONDA/bin" .ci/run
  vulncheck:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26" # its newest patch, as in the image's builder
          check-latest: true
      - run: make vulncheck

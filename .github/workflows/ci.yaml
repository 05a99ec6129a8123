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
      # sudo changes HOME, so Go is told where the caches are that setup-go has restored.
      - run: sudo env "PATH=$PATH:$CONDA/bin" "GOCACHE=$(go env GOCACHE)" "GOMODCACHE=$(go env GOMODCACHE)" .ci/run
      - name: Let setup-go save the caches that root has written
        run: sudo chown -R "$(id -u):$(id -g)" "$(go env GOCACHE)" "$(go env GOMODCACHE)"
  newest:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        kubernetes: ["1.35", "1.36", "1.37"]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0 # a test builds the released commit
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26" # its newest patch, as in the image's builder
          check-latest: true
          # The first job to finish fills a cache, so these jobs have another key than the job ci.
          cache-dependency-path: go.*
      - run: PATH="$PATH:$CONDA/bin" make envtest KUBERNETES_VERSION=${{ matrix.kubernetes }}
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
          cache: false # it finishes first, and would save a nearly empty cache under the key of the job ci
      - run: make vulncheck

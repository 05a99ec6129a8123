export KUBERNETES_VERSION ?= 1.34.3
# Not ETCD_VERSION, which etcd would take for its --version flag.
export PINNED_ETCD := 3.4.16
export PINNED_SETUP_ENVTEST := v0.25.3
HELM := kubernetes-helm=3.19.0
HELM4 := kubernetes-helm=4.2.0
TEST_TOOLS := $(HELM) flux=2.8.8
E2E_TOOLS := buildah=1.43.0
RELEASE_TOOLS := $(HELM) cosign=3.0.4 syft=1.44.0 goreleaser=2.11.2
# Neither conda-forge nor Debian has it, so it is built once. v2.21 needs Go 1.27.
KUBE_STATE_METRICS := k8s.io/kube-state-metrics/v2@v2.20.0
GOVULNCHECK := golang.org/x/vuln/cmd/govulncheck@v1.11.0
GREMLINS := github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0
LINT_TOOLS := golangci-lint=2.12.2 actionlint=1.7.12 chart-testing=3.14.0 yamale=6.1.0 yamllint=1.38.0 $(HELM)

# Not ?=, because a VERSION in the environment is more likely some other program's.
VERSION := $(shell sed -n 's/^version: //p' charts/pod-cleanup/Chart.yaml)
IMAGE := localhost/pod-cleanup:$(VERSION)
WITH := internal/dev/scripts/with-tools
BIN := .build

.PHONY: help build generate demo test lint vulncheck e2e bench fuzz mutate image release

help: ## List the targets
	@awk -F':.*## ' '/^[a-z0-9]+:.*## / { printf "  %-9s %s\n", $$1, $$2 }' Makefile

build: ## Build .build/pod-cleanup
	@CGO_ENABLED=0 go build -ldflags '-X main.version=$(VERSION)' -o $(BIN)/pod-cleanup .

generate: ## Rewrite the chart's schema, variables and README and the manual's tables, after a change of settings or the catalog
	go run ./internal/dev/generate

demo: build ## Clean a throwaway cluster, and show what went and what stayed
	@go build -o $(BIN)/demo ./internal/dev/demo
	@$(WITH) --cluster -- $(BIN)/demo $(BIN)/pod-cleanup

# GOFLAGS puts the race detector into the binary under test, too. It needs a C compiler.
# The laws go without: they are millions of pure calls, which it would slow tenfold.
test: export GOFLAGS += -race
test: export SKIPPED_TESTS := $(CURDIR)/$(BIN)/skipped
test: ## Run the unit, real-cluster and chart tests; KUBERNETES_VERSION and TESTFLAGS are optional
	@mkdir -p $(BIN) && : >"$$SKIPPED_TESTS"
	go test $(TESTFLAGS) $$(go list ./... | grep -Ev '/(laws|reference)$$')
	go test -race=false $(TESTFLAGS) ./internal/dev/laws
	$(WITH) $(TEST_TOOLS) -- go test -race=false -count=1 $(TESTFLAGS) ./internal/dev/reference
	KUBE_STATE_METRICS=$$(internal/dev/scripts/go-tool $(KUBE_STATE_METRICS))/kube-state-metrics \
		OTHER_HELM=$$(internal/dev/scripts/conda-env $(HELM4))/helm $(WITH) --cluster $(TEST_TOOLS) -- \
		go test -tags cluster -count=1 -p=1 -parallel=8 -timeout=20m $(TESTFLAGS) ./internal/e2e/...
	@grep . "$$SKIPPED_TESTS" || echo "No test was skipped."

lint: ## Vet and lint all code, tagged files too, and the chart and the workflows
	go mod tidy -diff
	go vet -tags cluster,node ./...
	$(WITH) $(LINT_TOOLS) -- golangci-lint run --build-tags cluster,node
	$(WITH) $(LINT_TOOLS) -- actionlint
	$(WITH) $(LINT_TOOLS) -- sh -c 'CT_CONFIG_DIR=$${CT_CONFIG_DIR:-$$(dirname "$$(command -v ct)")/../etc} ct lint --config ct.yaml'

vulncheck: ## Look for known vulnerabilities in Go and our modules; it asks Go's public database
	go run $(GOVULNCHECK) ./...

# The test has no network, so all that a release needs is fetched first.
e2e: build ## Release to a private registry, and run the chart on a real node (needs root)
	go mod download
	go test -c -tags node -o $(BIN)/node.test ./internal/e2e/node
	cd internal/e2e/node && ../../../$(WITH) --cluster $(E2E_TOOLS) -- ../../../$(WITH) $(RELEASE_TOOLS) -- \
		../../../internal/dev/scripts/isolated ../../../$(BIN)/node.test -test.v -test.timeout=30m $(TESTFLAGS)

# The cluster lives in memory, which keeps the disk out of the figures.
bench: build ## Measure speed and memory beside the alternatives; BENCHFLAGS=-help has the options
	go build -o $(BIN)/bench ./internal/dev/bench
	$(WITH) --cluster -- env TMPDIR=/dev/shm $(BIN)/bench -binary $(BIN)/pod-cleanup $(BENCHFLAGS)
	go test -run '^$$' -bench . -benchmem ./internal/policy

fuzz: ## Fuzz each parser for FUZZTIME
	for target in facts:ParseTTL kube:ReadPage config:Globs config:FieldSelector report:Logger; do \
		go test -run '^$$' -fuzz "^Fuzz$${target#*:}$$" -fuzztime $(or $(FUZZTIME),20s) ./internal/$${target%:*} || exit; \
	done

# A mutant meets only policy's own tests: the laws would take a minute for each.
mutate: export GOFLAGS += -exec=$(CURDIR)/internal/dev/scripts/cover-all
mutate: ## Change the code that decides in small ways, and list the changes that no test notices
	go run $(GREMLINS) unleash --timeout-coefficient 30 --output-statuses lct $(MUTATEFLAGS) ./internal/policy

image: ## Build IMAGE with docker, podman or buildah; ENGINE and BUILD_FLAGS are optional
	VERSION='$(VERSION)' internal/dev/scripts/image build '$(IMAGE)'

release: ## Build the archives and push the image and the chart to REGISTRY, as VERSION; COSIGN_KEY signs them
	VERSION='$(VERSION)' $(WITH) $(RELEASE_TOOLS) -- internal/dev/scripts/release

export KUBERNETES_VERSION ?= 1.34.3
export PINNED_SETUP_ENVTEST := v0.25.3
HELM := kubernetes-helm=4.2.0
OLDEST_HELM := kubernetes-helm=3.19.0
TEST_TOOLS := $(HELM) flux=2.8.8
OLDEST_KUBERNETES := 1.29.4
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

# As a release is built, so that all targets share what Go has compiled.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

.PHONY: help install build generate demo test race oldest envtest monitoring precompile lint vulncheck e2e bench fuzz mutate image release

help: ## List the targets
	@awk -F':.*## ' '/^[a-z0-9]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' Makefile

install: ## Push the image to REGISTRY, install a dry run in kubectl's context, and show what it would delete
	@VERSION='$(VERSION)' internal/dev/scripts/install

build: ## Build .build/pod-cleanup
	@go build -ldflags '-X main.version=$(VERSION)' -o $(BIN)/pod-cleanup .

generate: ## Rewrite the chart's schema, variables and README and the manual's tables, after a change of settings or the catalog
	go run ./internal/dev/generate

demo: build ## Clean a throwaway cluster, and show what was deleted and what was kept
	@go build -o $(BIN)/demo ./internal/dev/demo
	@$(WITH) --cluster -- $(BIN)/demo $(BIN)/pod-cleanup

# The servers that the tests start would spend much of their time on garbage.
test oldest monitoring: export GOGC := 400
test oldest monitoring: export SKIPPED_TESTS := $(CURDIR)/$(BIN)/skipped
SHORT := -short
CLUSTER_TESTS := -count=1 -parallel=8 -timeout=15m $(TESTFLAGS)

test: ## Run the unit tests, the laws, the reference, and tests on a real API server; SHORT= runs all their cases
	@mkdir -p $(BIN) && : >"$$SKIPPED_TESTS"
	$(WITH) --cluster $(TEST_TOOLS) -- go test -tags cluster -vet=off $(SHORT) $(CLUSTER_TESTS) ./...
	@grep . "$$SKIPPED_TESTS" || echo "No test lacked a program."

# The race detector needs a C compiler.
race oldest: export CGO_ENABLED := 1
race: ## Run the tests of all that is concurrent with the race detector
	go test -race $(TESTFLAGS) $(addprefix ./internal/,kube report store survey sweep fairqueue inspect)

# GOFLAGS puts the race detector into the binary under test, too.
oldest: export KUBERNETES_VERSION := $(OLDEST_KUBERNETES)
oldest: export GOFLAGS += -race
oldest: ## Run the tests that talk to a server on the oldest Kubernetes, with Helm 3 and the race detector
	$(WITH) --cluster $(OLDEST_HELM) flux=2.8.8 -- go test -tags cluster $(CLUSTER_TESTS) ./internal/e2e/...

# setup-envtest has newer servers than conda-forge, but no controller-manager, so the tests that need one are skipped.
envtest: ## Run make test on the servers that setup-envtest has for KUBERNETES_VERSION, such as 1.37
	assets=$$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@$(PINNED_SETUP_ENVTEST) use \
		--print path '$(KUBERNETES_VERSION)') && CI=false KUBEBUILDER_ASSETS=$$assets $(MAKE) test

monitoring: ## Test the metrics, the alerts and the dashboard; it needs Debian's prometheus and prometheus-pushgateway
	KUBE_STATE_METRICS=$$(internal/dev/scripts/go-tool $(KUBE_STATE_METRICS))/kube-state-metrics \
		$(WITH) --cluster $(HELM) -- go test -tags cluster,monitoring -vet=off \
		-run 'Alerts|Window|Dashboard|Push' $(CLUSTER_TESTS) ./internal/e2e/...

precompile: ## Fill Go's cache for e2e, race, oldest and monitoring, which would each compile for minutes
	for platform in darwin/arm64 darwin/amd64 linux/arm64 windows/amd64 windows/arm64; do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -o /dev/null . || exit; \
	done
	CGO_ENABLED=1 go list -race -tags cluster -export -test ./internal/e2e/... >/dev/null
	internal/dev/scripts/go-tool $(KUBE_STATE_METRICS)

lint: ## Vet and lint all code, tagged files too, and the chart and the workflows; refuse files over 1 MB
	internal/dev/scripts/file-sizes
	go mod tidy -diff
	go vet -tags cluster,monitoring,node ./...
	$(WITH) $(LINT_TOOLS) -- golangci-lint run --build-tags cluster,monitoring,node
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

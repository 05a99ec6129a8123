version: "2"
run:
  timeout: 15m
formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]
linters:
  enable: [bodyclose, depguard, errorlint, exhaustive, forbidigo, gocritic, lll, misspell, nilerr, revive, unconvert, unparam]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll:
      line-length: 120
    errcheck:
      exclude-functions: [(io.Closer).Close, (io.ReadCloser).Close, (*os.File).Close, fmt.Fprintf, fmt.Fprintln, fmt.Fprint]
    forbidigo:
      forbid:
        - pattern: ^(time\.(Now|Since|Until|Sleep|After)|fmt\.F?[Pp]rint(f|ln)?)$
          msg: facts and policy are pure, so take the time as an argument and return data
    depguard:
      rules:
        facts:
          files: ["**/internal/facts/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, k8s.io/api/, k8s.io/apimachinery, k8s.io/utils/ptr, pod-cleanup/internal/catalog]
          deny: [{pkg: net, desc: facts is pure}, {pkg: os, desc: facts is pure}]
        policy:
          files: ["**/internal/policy/*.go", "!$test"]
          list-mode: strict
          allow:
            - cmp$
            - maps$
            - path$
            - slices$
            - strings$
            - time$
            - k8s.io/apimachinery/pkg/fields
            - k8s.io/apimachinery/pkg/labels
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/facts
        catalog:
          files: ["**/internal/catalog/*.go", "!$test"]
          list-mode: strict
          allow: [slices$, strings$, time]
        config:
          files: ["**/internal/config/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/kelseyhightower/envconfig
            - go.yaml.in/yaml
            - k8s.io/apimachinery
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/facts
            - pod-cleanup/internal/policy
        invocation:
          files: ["**/internal/invocation/*.go", "**/internal/selection/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - al.essio.dev/pkg/shellescape
            - k8s.io/apimachinery
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/config
            - pod-cleanup/internal/facts
            - pod-cleanup/internal/policy
            - pod-cleanup/internal/selection
          deny: [{pkg: os, desc: resolving a command line is pure}]
        kube:
          files: ["**/internal/kube/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/spf13/pflag
            - golang.org/x/time
            - k8s.io/api/
            - k8s.io/apimachinery
            # Typed clients would nearly double the binary.
            - k8s.io/client-go/plugin/pkg/client/auth$
            - k8s.io/client-go/rest
            - k8s.io/client-go/tools/clientcmd
            - k8s.io/klog
            - k8s.io/utils/ptr
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/facts
        # Only kube reaches the API server, and only the package command starts one.
        product:
          files:
            ["**/internal/*/*.go", "!**/internal/{kube,cli,command,e2e}/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: k8s.io/client-go, desc: only kube talks to the API server}
            - {pkg: net/http, desc: only kube talks to the API server}
            - {pkg: pod-cleanup/internal/cli, desc: nothing but main imports cli}
            - {pkg: pod-cleanup/internal/dev, desc: dev is never in the binary}
            - {pkg: pod-cleanup/internal/inspect, desc: only the package command starts one}
            - {pkg: pod-cleanup/internal/sweep, desc: only the package command starts one}
        # Without kube, they have no way to send a DELETE.
        looking:
          files: ["**/internal/inspect/*.go", "**/internal/report/*.go", "**/internal/store/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: pod-cleanup/internal/kube, desc: this package makes no request of its own}]
        # It must be able to disagree with the product.
        reference:
          files: ["**/internal/dev/reference/*.go", "**/internal/dev/memserver/*.go"]
          list-mode: lax
          allow: [pod-cleanup/internal/dev/memserver, pod-cleanup/internal/dev/fixture]
          deny:
            - pkg: pod-cleanup/
              desc: the reference shares no code with the product
        cli:
          files: ["**/internal/cli/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: pod-cleanup/internal/inspect, desc: "cli has only flags, help and the terminal"}
            - {pkg: pod-cleanup/internal/policy, desc: "cli has only flags, help and the terminal"}
            - {pkg: pod-cleanup/internal/sweep, desc: "cli has only flags, help and the terminal"}
        command:
          files: ["**/internal/cli/*.go", "**/internal/command/*.go", "${base-path}/main.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: k8s.io/client-go, desc: only kube talks to the API server}
            - {pkg: pod-cleanup/internal/dev, desc: dev is never in the binary}
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: internal/(policy|facts)/
      - linters: [forbidigo]
        path: _test\.go
      - linters: [lll] # a struct tag can't be broken
        source: 'desc:"'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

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
          msg: policy is pure, so take the time as an argument and return data
    depguard:
      rules:
        policy:
          files: ["**/internal/policy/*.go", "!$test"]
          list-mode: strict
          allow: [cmp$, errors$, fmt$, iter$, maps$, math$, path$, regexp$, slices$, strconv$, strings$, time$, pod-cleanup/internal/catalog]
        catalog:
          files: ["**/internal/catalog/*.go", "!$test"]
          list-mode: strict
          allow: [slices$, strings$]
        config:
          files: ["**/internal/config/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/kelseyhightower/envconfig, go.yaml.in/yaml, k8s.io/apimachinery, pod-cleanup/internal/catalog, pod-cleanup/internal/policy]
        kube:
          files: ["**/internal/kube/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/spf13/pflag
            - golang.org/x/text
            - golang.org/x/time
            - google.golang.org/protobuf/encoding/protowire
            - k8s.io/api/
            - k8s.io/apimachinery
            # Typed clients would nearly double the binary.
            - k8s.io/client-go/plugin/pkg/client/auth$
            - k8s.io/client-go/rest
            - k8s.io/client-go/tools/clientcmd
            - k8s.io/klog
            - k8s.io/utils/ptr
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/policy
        report:
          files: ["**/internal/report/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/lmittmann/tint
            - github.com/prometheus/client_golang
            - github.com/rivo/uniseg
            - k8s.io/apimachinery/pkg/util/duration
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/policy
        backlog:
          files: ["**/internal/backlog/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/cespare/xxhash
            - github.com/klauspost/compress/s2
            - golang.org/x/sync
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/config
            - pod-cleanup/internal/kube
            - pod-cleanup/internal/policy
        # Without kube, sweep or net/http, it has no way to send a DELETE.
        inspect:
          files: ["**/internal/inspect/*.go", "!$test"]
          list-mode: strict
          allow:
            - cmp$
            - context$
            - errors$
            - fmt$
            - maps$
            - slices$
            - strings$
            - time$
            - pod-cleanup/internal/backlog
            - pod-cleanup/internal/catalog
            - pod-cleanup/internal/config
            - pod-cleanup/internal/policy
            - pod-cleanup/internal/report
        sweep:
          files: ["**/internal/sweep/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - pod-cleanup/internal/backlog
            - pod-cleanup/internal/config
            - pod-cleanup/internal/kube
            - pod-cleanup/internal/policy
            - pod-cleanup/internal/report
        # It must be able to disagree with the product.
        reference:
          files: ["**/internal/dev/reference/*.go", "**/internal/dev/memserver/*.go"]
          list-mode: lax
          allow: [pod-cleanup/internal/dev/memserver]
          deny:
            - pkg: pod-cleanup/
              desc: the reference shares no code with the product
        cli:
          files: ["**/internal/cli/*.go", "${base-path}/main.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/robfig/cron
            - github.com/schollz/progressbar
            - github.com/spf13
            - golang.org/x/sys
            - golang.org/x/term
            - pod-cleanup/internal/backlog
            - pod-cleanup/internal/cli
            - pod-cleanup/internal/config
            - pod-cleanup/internal/inspect
            - pod-cleanup/internal/kube
            - pod-cleanup/internal/policy
            - pod-cleanup/internal/report
            - pod-cleanup/internal/sweep
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: internal/policy/
      - linters: [forbidigo]
        path: _test\.go
      - linters: [lll] # a struct tag can't be broken
        source: 'desc:"'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

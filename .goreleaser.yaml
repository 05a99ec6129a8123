# make release runs this as a snapshot, which needs no tag and uploads nothing. It sets VERSION and DOWNLOADS.
version: 2
project_name: pod-cleanup
dist: .build/dist
snapshot:
  version_template: "{{ .Env.VERSION }}"
builds:
  - binary: kubectl-pod_cleanup # kubectl runs a program of that name as "kubectl pod-cleanup"
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [README.md]
    format_overrides:
      - {goos: windows, formats: [zip]}
checksum:
  name_template: checksums.txt
krews:
  - url_template: "{{ .Env.DOWNLOADS }}{{ .ArtifactName }}"
    short_description: Show and delete finished Pods and Jobs
    description: |
      Shows which finished Pods and Jobs are lying around and why, and what is stuck.
      Begin with "kubectl pod-cleanup overview", which only reads. Two commands delete:
      "kubectl pod-cleanup delete" after a question, and a run with --dry-run=false.
    skip_upload: true

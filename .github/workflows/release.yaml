name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions:
  contents: read
jobs:
  ci:
    uses: ./.github/workflows/ci.yaml
  release:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # for the archives
      packages: write
      id-token: write # to sign with no key
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26" # its newest patch, as in the image's builder
          check-latest: true
          cache: false # what is signed is built from nothing that another job has left
      - uses: docker/setup-buildx-action@v4
      # Helm, cosign and syft read Docker's credentials too.
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ secrets.GITHUB_TOKEN }}
      # With the runner's conda, make fetches the pinned Helm, cosign, syft and goreleaser, and prefers them to the runner's.
      - run: PATH="$PATH:$CONDA/bin" make release REGISTRY="ghcr.io/$GITHUB_REPOSITORY_OWNER" VERSION="$GITHUB_REF_NAME" KEYLESS=true
      - name: Publish the archives
        working-directory: .build/dist
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        # An immutable release accepts no file once it is published. Given the files, gh uploads them first.
        # A release that was made on the web exists already, and accepts them if it is a draft or is not immutable.
        run: |
          files=(./*.tar.gz ./*.zip checksums.txt* pod-cleanup.spdx.json krew/pod-cleanup.yaml)
          if gh release view "$GITHUB_REF_NAME"; then
            gh release upload "$GITHUB_REF_NAME" --clobber "${files[@]}"
          else
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" "${files[@]}"
          fi

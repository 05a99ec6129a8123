//go:build node

package node

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/elf"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"pod-cleanup/internal/e2e"
)

const (
	maxImageBytes = 8_500_000
	imagePath     = "team/pod-cleanup/"
	chartPath     = "team/charts/pod-cleanup/"
)

type descriptor struct {
	MediaType string
	Digest    string
	Size      int
	Platform  struct{ Architecture string }
}

type index struct{ Manifests []descriptor }

func fetch(t *testing.T, path string) (body []byte, digest string) {
	t.Helper()
	address := "http://" + registry + "/v2/" + path
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	e2e.Check(t, err)
	request.Header.Set("Accept", "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json")
	response, err := http.DefaultClient.Do(request)
	e2e.Check(t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %v", path, response.Status, err)
	}
	return body, response.Header.Get("Docker-Content-Digest")
}

func fetchJSON[T any](t *testing.T, path string) (value T) {
	body, _ := fetch(t, path)
	e2e.Check(t, json.Unmarshal(body, &value))
	return value
}

func checkReleasedImage(t *testing.T, version string) {
	var architectures []string
	for _, entry := range fetchJSON[index](t, imagePath+"manifests/"+version).Manifests {
		architecture := entry.Platform.Architecture
		architectures = append(architectures, architecture)
		manifest := fetchJSON[struct {
			Config descriptor
			Layers []descriptor
		}](t, imagePath+"manifests/"+entry.Digest)
		config := fetchJSON[struct {
			Config struct {
				User   string
				Labels map[string]string
			}
		}](t, imagePath+"blobs/"+manifest.Config.Digest).Config
		if config.User != "65532:65532" || config.Labels["org.opencontainers.image.version"] != version {
			t.Errorf("%s: config = %+v", architecture, config)
		}

		size, files := 0, map[string][]byte{}
		for _, layer := range manifest.Layers {
			size += layer.Size
			unpack(t, layer, files)
		}
		t.Logf("%s: %d bytes compressed", architecture, size)
		hasBothFiles := len(files) == 2 && len(files["etc/ssl/certs/ca-certificates.crt"]) > 0
		if size > maxImageBytes || !hasBothFiles {
			t.Errorf("%s: %d bytes in %d files", architecture, size, len(files))
		}
		program, err := elf.NewFile(bytes.NewReader(files["pod-cleanup"]))
		e2e.Check(t, err)
		want := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[architecture]
		if program.Machine != want || program.Section(".interp") != nil {
			t.Errorf("%s: the binary is for %v, or is not static", architecture, program.Machine)
		}
	}
	e2e.SameNames(t, "architectures", architectures, "amd64", "arm64")
}

// checkChartSignature checks the format, on which the oldest Flux that docs/install.md names depends.
func checkChartSignature(t *testing.T, version string) {
	_, digest := fetch(t, chartPath+"manifests/"+version)
	// A registry without the referrers API lists them under this tag.
	referrers := strings.Replace(digest, ":", "-", 1)
	var formats []string
	for _, entry := range fetchJSON[index](t, chartPath+"manifests/"+referrers).Manifests {
		signature := fetchJSON[struct{ Layers []descriptor }](t, chartPath+"manifests/"+entry.Digest)
		for _, layer := range signature.Layers {
			formats = append(formats, layer.MediaType)
		}
	}
	e2e.SameNames(t, "the chart's signatures", formats, "application/vnd.dev.sigstore.bundle.v0.3+json")
}

func unpack(t *testing.T, layer descriptor, files map[string][]byte) {
	blob, _ := fetch(t, imagePath+"blobs/"+layer.Digest)
	unzipped, err := gzip.NewReader(bytes.NewReader(blob))
	e2e.Check(t, err)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		e2e.Check(t, err)
		if header.Typeflag == tar.TypeReg {
			files[header.Name], err = io.ReadAll(archive)
			e2e.Check(t, err)
		}
	}
}

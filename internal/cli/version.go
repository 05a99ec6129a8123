package cli

import (
	"regexp"
	"runtime/debug"
	"strings"
)

// For a commit with no tag, Go generates a pseudo-version that ends in the commit's time and hash.
var untagged = regexp.MustCompile(`\d{14}-([0-9a-f]{7})[0-9a-f]{5}(\+dirty)?$`)

// CheckoutVersion returns the tag of the commit that was built. If the commit has no tag, it returns the chart's
// version and the commit's hash.
func CheckoutVersion(chart string) string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return versionOf(module, chart)
}

func versionOf(module, chart string) string {
	_, version, _ := strings.Cut(chart, "\nversion:")
	version = strings.Fields(version)[0]
	if commit := untagged.FindStringSubmatch(module); commit != nil {
		return version + "+" + commit[1] + strings.ReplaceAll(commit[2], "+", ".")
	}
	if tag, tagged := strings.CutPrefix(module, "v"); tagged {
		return tag
	}
	return version
}

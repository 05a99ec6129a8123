package cli

import "testing"

func TestTheVersionOfACheckout(t *testing.T) {
	for module, want := range map[string]string{
		"(devel)": "1.1.0", "": "1.1.0", "v1.2.3": "1.2.3", "v1.2.3-rc.1": "1.2.3-rc.1",
		"v0.0.0-20260301120000-0123456789ab":         "1.1.0+0123456",
		"v1.0.1-0.20260301120000-0123456789ab+dirty": "1.1.0+0123456.dirty",
	} {
		if got := versionOf(module, "name: x\r\nversion: 1.1.0\r\nappVersion: 9\r\n"); got != want {
			t.Errorf("%q gave %q, want %q", module, got, want)
		}
	}
}

//go:build cluster

package cluster

import (
	"strings"
	"testing"

	"pod-cleanup/internal/config"
	"pod-cleanup/internal/e2e"
)

func TestEachCommandHasItsOwnHelpIn80Columns(t *testing.T) {
	w := e2e.NewWorld(t)
	own := map[string]string{"overview": "--by", "delete": "--older-than", "diff": "--filename", "history": "--since"}
	topics := []string{"", "overview", "explain", "history", "delete", "diff", "status", "completion", "settings"}
	for _, topic := range topics {
		help := w.Start([]string{"RATE=bad"}, strings.Fields("help "+topic)...).Exits(0).Stdout.String()
		lines := strings.Split(help, "\n")
		for _, line := range lines {
			if len(line) > 80 {
				t.Errorf("help %s has the line %q", topic, line)
			}
		}
		if topic == "settings" {
			for _, v := range config.Variables() {
				e2e.Contains(t, help, v.Name, "--"+v.Flag())
			}
			continue
		}
		if lines[2] != "Examples:" {
			t.Errorf("the help of %s begins %q", topic, lines[:4])
		}
		for command, flag := range own {
			if flag != "" && strings.Contains(help, flag) != (command == topic) {
				t.Errorf("help %s is wrong about %s", topic, flag)
			}
		}
	}
}

func TestCompletion(t *testing.T) {
	w := e2e.NewWorld(t)
	e2e.Contains(t, w.Start(nil, "completion", "bash").Exits(0).Stdout.String(), "__complete")
	for line, want := range map[string]string{
		"overview --pods-f":  "--pods-failed-ttl",
		"delete -n t":        w.NS,
		"explain --cause O":  "OOMKilled",
		"delete --cause E":   "Evicted",
		"overview --by n":    "node",
		"explain --output n": "name",
	} {
		e2e.Contains(t, w.Start(nil, strings.Fields("__complete "+line)...).Exits(0).Stdout.String(), want)
	}
}

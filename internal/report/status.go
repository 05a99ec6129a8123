package report

import "slices"

// Status is the result of the command "status".
type Status struct {
	Releases []StatusRow `json:"releases"`
}

// StatusRow describes one release. If State is Unreachable or NotInstalled, only State and Problem are set.
type StatusRow struct {
	Context string `json:"context"`
	*Release
}

// IsHealthy reports whether every release works. A release that has not finished a run yet counts as healthy.
func (s Status) IsHealthy() bool {
	return !slices.ContainsFunc(s.Releases, func(r StatusRow) bool { return r.State != OK && r.State != New })
}

// Text formats the releases as a table. It never shortens a problem, because the cause is often at its end.
func (s Status) Text() string {
	rows := [][]string{{"RELEASE", "STATE", "LAST SUCCESS", "DELETED TODAY", "PROBLEM", ""}}
	for _, r := range s.Releases {
		name, lastSuccess, deleted := "-", "-", "-"
		if r.Name != "" {
			name, lastSuccess = r.Namespace+"/"+r.Name, "never"
		}
		if r.LastSuccess != nil {
			lastSuccess = age(*r.LastSuccess, r.Now) + " ago"
		}
		if r.DeletedToday != nil {
			deleted = Number(*r.DeletedToday)
		}
		rows = append(rows, []string{name, string(r.State), lastSuccess, deleted, r.Problem, ""})
	}
	return table(rows, 0)
}

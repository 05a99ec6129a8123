package report

import "slices"

// Status is the answer of the command status.
type Status struct {
	Releases []StatusRow `json:"releases"`
}

// StatusRow is one release. In the states unreachable and not-installed it has only its state and its problem.
type StatusRow struct {
	Context string `json:"context"`
	*Release
}

// IsHealthy reports whether every release works, as far as one can tell yet.
func (s Status) IsHealthy() bool {
	return !slices.ContainsFunc(s.Releases, func(r StatusRow) bool { return r.State != OK && r.State != New })
}

// Text is a table. It never cuts a problem, because its end often has the cause.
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

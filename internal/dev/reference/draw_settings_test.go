package reference

import (
	"fmt"
	"strings"
)

// This file draws settings, and the flags of delete.

var (
	someTTLs   = []string{"0", "15m", "1h", "7d", "30d", "never"}
	someGlobs  = []string{"ci-*", "team-*,pay-[0-4]", "*-[!1]", "ci-0,team-1,pay-2,pay-3", "????-?"}
	someCauses = []string{"OOMKilled", "StartError", "Evicted,DeadlineExceeded", "failed", "disrupted", "Unknown",
		"completed", "PreemptionByScheduler,Error"}
	labelSelectors = []string{"team=a", "!retain", "team in (a,b),!retain", groupKey + "!=b"}
	ofNamespaces   = []string{"purpose=ci", "purpose!=ci", groupKey + "!=b"}
)

// maybe gives a setting one of the values, one time in n.
func (d dice) maybe(v values, n int, key string, choices ...string) {
	if d.oneIn(n) {
		v[key] = pick(d, choices...)
	}
}

func (d dice) some(choices ...string) string {
	var chosen []string
	for _, choice := range choices {
		if d.oneIn(2) {
			chosen = append(chosen, choice)
		}
	}
	return strings.Join(chosen, ",")
}

// changeable draws what an override can set too.
func (d dice) changeable(n int) values {
	v := values{}
	for _, key := range []string{"pods.disruptedTTL", "pods.succeededTTL", "pods.failedTTL", "jobs.succeededTTL",
		"jobs.failedTTL"} {
		d.maybe(v, n, key, someTTLs...)
	}
	d.maybe(v, n, "pods.pendingTTL", "1h", "7d", "never")
	d.maybe(v, n, "jobs.pendingTTL", "1h", "1h", "7d", "never")
	d.maybe(v, n+1, "pods.stayWithJob", "false", "false", "true")
	d.maybe(v, n, "maxTTL", "0", "7d", "7d", "30d", "never")
	d.maybe(v, n, "owners",
		d.some(listedKind, "CronJob.batch", "Pod", strings.ToLower(unknownKind), awaitedKind, rerunKind))
	d.maybe(v, n, "finishedOwners", awaitedKind, awaitedKind+","+rerunKind, "")
	d.maybe(v, n, "deployTools", "helm", "Helm,terraform", "flux,helm", "argocd", "hooks", "hooks", "Hooks,flux",
		"hooks,helm", "")
	return v
}

func drawSettings(d dice, early bool) settings {
	s := settings{values: d.changeable(pick(d, 1, 2))}
	d.maybe(s.values, 5, "namespaces", someGlobs...)
	d.maybe(s.values, 4, "excludeNamespaces", "pay-*", "team-1,ci-[2-4]", "team-[!0-5]")
	d.maybe(s.values, 5, "namespaceSelector", ofNamespaces...)
	d.maybe(s.values, 3, "labelSelector", labelSelectors...)
	d.maybe(s.values, 3, "podFieldSelector", "status.phase=Failed", "spec.nodeName!=worker-1",
		"spec.restartPolicy!=Always")
	for i := range pick(d, 0, 2, 4) {
		entry := d.changeable(2)
		for len(entry["namespaces"]+entry["namespaceSelector"]+entry["labelSelector"]+entry["causes"]) == 0 {
			d.maybe(entry, 4, "namespaces", someGlobs...)
			d.maybe(entry, 5, "namespaceSelector", ofNamespaces...)
			d.maybe(entry, 4, "labelSelector", "team=b", "retain", "!retain", groupKey)
			d.maybe(entry, 2, "causes", someCauses...)
		}
		entry["name"] = fmt.Sprint("entry-", i)
		s.overrides = append(s.overrides, entry)
	}
	if early {
		s.values["jobs.succeededTTL"] = pick(d, "7d", "30d")
		s.values["jobs.supersededTTL"] = pick(d, "0", "1h", "7d")
		s.values["pods.failedTTL"], s.values["pods.succeededTTL"] = "30d", pick(d, "7d", "30d")
		s.values["pods.threshold"] = pick(d, "10", "300", "600")
		s.values["quotaHeadroom"] = pick(d, "20", "50")
	}
	return s
}

func drawRequest(d dice) request {
	q := values{}
	d.maybe(q, 2, "cause", someCauses...)
	d.maybe(q, 3, "node", "worker-[!1]", "WORKER-?", "spot-*,worker-1", "<none>")
	d.maybe(q, 3, "owner", "CronJob", "Job", "Deployment/web*", "job/j-*[!1]", "Workflow/web[!1]-*", "<none>")
	d.maybe(q, 3, "selector", "team=a", "!retain", "team=a,!retain", groupKey+"!=b")
	d.maybe(q, 3, "older-than", "0", "1h", "3d")
	d.maybe(q, 2, objectsKey, "jobs", "jobs", "job/j-*[!1]", "pods", "pod/p-*1")
	return request(q)
}

package config

import (
	"os"
	"slices"
	"strings"

	"github.com/kelseyhightower/envconfig"
)

// Prefix begins the name of each variable.
const Prefix = "CLEANUP_"

// Values declares every setting, as it was typed. A field's path is its chart value, and gives its variable and its
// flag: Pods.FailedTTL is pods.failedTTL, CLEANUP_PODS_FAILED_TTL and --pods-failed-ttl. The help follows from the
// tags, and so do the chart's schema and variables and the manual's table, by make generate.
//
// The tag usual is the default. It is not envconfig's own tag, because a variable that is not set must leave a
// release's value in place. No field has an envconfig tag, which would also read the name without the prefix.
//
// A later source replaces a setting, unless the setting has the tag merge:"add". See Merge.
type Values struct {
	DryRun            Value `split_words:"true" type:"Bool" usual:"true" role:"own" desc:"Send no write, and log what a real run would delete."`
	Namespaces        Value `type:"Included" desc:"Names or globs to clean. Empty: all."`
	ExcludeNamespaces Value `split_words:"true" type:"Globs" merge:"add" desc:"Names or globs to leave alone, even if another setting names them."`
	Pods              struct {
		DisruptedTTL Value `split_words:"true" type:"TTL" usual:"15m" desc:"For pods that were evicted, preempted or shut down with their node."`
		SucceededTTL Value `split_words:"true" type:"TTL" usual:"1h" desc:"For other pods that succeeded."`
		FailedTTL    Value `split_words:"true" type:"TTL" usual:"24h" desc:"For other pods that failed."`
		PendingTTL   Value `split_words:"true" type:"PendingTTL" usual:"never" desc:"For Pending pods, other than a Job's, in which no container has ever started. At least 5m."`
		StayWithJob  Value `split_words:"true" type:"Bool" usual:"true" desc:"Keep the pods of a finished Job until the Job is deleted. With false, the pod TTLs delete them."`
		Threshold    Value `type:"Count" usual:"0" desc:"Pods go early where more than this many would remain. 0: off."`
	}
	Jobs struct {
		SucceededTTL  Value `split_words:"true" type:"TTL" usual:"never" desc:"For complete Jobs that state no TTL."`
		FailedTTL     Value `split_words:"true" type:"TTL" usual:"never" desc:"For failed Jobs that state no TTL."`
		SupersededTTL Value `split_words:"true" type:"TTL" usual:"never" desc:"For a CronJob's failed Job, once a later run has succeeded."`
		PendingTTL    Value `split_words:"true" type:"PendingTTL" usual:"never" desc:"For Jobs none of whose pods has ever started a container. At least 5m."`
	}
	Owners            Value `type:"OwnerKinds" desc:"More owner kinds whose finished pods and Jobs may go, such as ScaledJob.keda.sh."`
	FinishedOwners    Value `split_words:"true" type:"FinishingKinds" desc:"Owner kinds whose pods and Jobs may go once the owner has finished, such as TaskRun.tekton.dev."`
	DeployTools       Value `split_words:"true" type:"Tools" desc:"Allow deleting the finished pods and Jobs that these deploy tools applied, such as helm. hooks allows only hooks."`
	Overrides         Value `type:"Overrides" desc:"Other TTLs and owners for some namespaces, labels or causes: a list of entries, in YAML or JSON."`
	MaxTTL            Value `split_words:"true" type:"TTL" usual:"never" desc:"The longest TTL that an annotation or a Job's spec may state. never: no limit."`
	QuotaHeadroom     Value `split_words:"true" type:"Percent" usual:"0" desc:"The percentage of a Job quota to keep free. 0: off."`
	NamespaceSelector Value `split_words:"true" type:"LabelSelector" merge:"add" desc:"A label selector for namespaces. If it matches none, nothing is deleted."`
	LabelSelector     Value `split_words:"true" type:"LabelSelector" merge:"add" desc:"A label selector for pods and Jobs."`
	PodFieldSelector  Value `split_words:"true" type:"FieldSelector" merge:"add" desc:"As kubectl's --field-selector, for pods only: a due Job with no pods still goes."`
	MaxDeletions      Value `split_words:"true" type:"Count" usual:"0" desc:"A run deletes no more than this many. What is refused or has changed is not counted. 0: no cap."`
	Log               struct {
		Level  Value `type:"Level" usual:"info" role:"own" desc:"debug, info, warn or error."`
		Format Value `type:"Format" usual:"text" role:"own" desc:"text, coloured only on a terminal, or json."`

		TerminationMessages Value `split_words:"true" type:"Bool" usual:"false" role:"own" desc:"Copy a container's own last words into the log and the history. They can hold secrets."`
	}
	Pushgateway struct {
		URL Value `type:"URL" role:"own" desc:"Where a real run pushes its metrics."`
		Job Value `type:"string" usual:"pod-cleanup" role:"own" desc:"The job label of those metrics."`
	}
	Rate       Value `type:"Rate" usual:"50" role:"pace" desc:"API requests a second, including lists and retries. auto adapts to the API server, and is the default of delete."`
	Timeout    Value `type:"Timeout" usual:"10m" role:"pace" desc:"When to stop and report. The chart sets 2/3 of activeDeadlineSeconds."`
	Burst      Value `type:"Positive" usual:"50" role:"pace" desc:"Requests that may go at once after a pause."`
	PageSize   Value `split_words:"true" type:"Positive" usual:"250" role:"pace" desc:"Objects in one list request."`
	MaxObjects Value `split_words:"true" type:"Positive" usual:"100000" role:"pace" desc:"The most objects that a run judges at a time, if they fit its memory. With more, it uses a temporary file."`
	Spool      struct {
		SizeLimit Value `split_words:"true" type:"Size" usual:"512Mi" role:"own" desc:"The most that a run writes to its temporary file. 0: no file."`
	}
}

// Value is a setting's text, and what to call it in an error. A blank text means the default.
type Value struct{ Text, Origin string }

// Decode implements envconfig.Decoder.
func (v *Value) Decode(text string) error {
	v.Text = text
	return nil
}

// IsGiven reports whether a flag, a variable or a release has set the value.
func (v Value) IsGiven() bool { return v.Origin != "" }

// FromEnvironment reads our variables, and takes an empty one as not given. It refuses those that
// it doesn't know, because a misspelt exclusion must not widen a run.
func FromEnvironment() (values Values, err error) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if _, err := Lookup(name); err != nil {
			return values, err
		}
	}
	err = envconfig.Process(strings.TrimSuffix(Prefix, "_"), &values)
	for _, v := range Variables() {
		if value := v.In(&values); strings.TrimSpace(value.Text) != "" {
			value.Origin = v.Name
		} else {
			value.Text = ""
		}
	}
	return values, err
}

// With returns a copy in which each setting that the others give is replaced.
func (values Values) With(others Values) Values {
	for _, v := range others.Given() {
		*v.In(&values) = *v.In(&others)
	}
	return values
}

// Merge returns a copy with a later source applied. That source replaces most settings. But exclusions and selectors
// add up, so that a flag which leaves out one namespace does not bring back another.
func (values Values) Merge(later Values) Values {
	for _, v := range later.Given() {
		earlier, value := *v.In(&values), *v.In(&later)
		if v.AddsUp && len(Items(earlier.Text)) > 0 {
			value = Value{Text: Join(earlier.Text, value.Text), Origin: earlier.Origin + " and " + value.Origin}
		}
		*v.In(&values) = value
	}
	return values
}

// Join adds to a list with commas, which may be empty.
func Join(list, more string) string {
	if len(Items(list)) == 0 {
		return more
	}
	return strings.Trim(list, ", \t\r\n") + "," + more
}

// Given lists the settings that are given.
func (values Values) Given() []Variable {
	return slices.DeleteFunc(slices.Clone(Variables()), func(v Variable) bool { return !v.In(&values).IsGiven() })
}

// Of returns the values of the settings that have one of the roles.
func (values Values) Of(roles ...Role) Values {
	for _, v := range Variables() {
		if !slices.Contains(roles, v.Role) {
			*v.In(&values) = Value{}
		}
	}
	return values
}

package config

import (
	"os"
	"slices"
	"strings"

	"github.com/kelseyhightower/envconfig"
)

// Prefix is the prefix of all our environment variables.
const Prefix = "CLEANUP_"

// Values declares every setting, and contains each value as it was typed. A field's path is its chart value, and
// determines its environment variable and its flag: Pods.FailedTTL is pods.failedTTL, CLEANUP_PODS_FAILED_TTL and
// --pods-failed-ttl. The help is built from the tags. "make generate" also uses them for the comments in values.yaml,
// the chart's schema and environment variables, and both tables of settings.
//
// The tag "usual" has the default. We don't use envconfig's "default" tag, because an unset environment variable must
// not replace a release's value. No field has an "envconfig" tag, because envconfig would then also read the name
// without the prefix.
//
// A later source replaces a setting, unless the setting has the tag merge:"add". See Merge.
type Values struct {
	DryRun            Value `split_words:"true" type:"Bool" usual:"true" role:"own" desc:"Only log what a real run would delete, and send no write. The chart then grants no permission to delete."`
	Namespaces        Value `type:"Included" desc:"The namespaces to clean, as names or globs such as ci-*. If this is empty, all are cleaned."`
	ExcludeNamespaces Value `split_words:"true" type:"Globs" merge:"add" desc:"The namespaces to leave alone, as names or globs such as kube-system. This wins over every other setting."`
	Pods              struct {
		DisruptedTTL Value `split_words:"true" type:"TTL" usual:"15m" desc:"How long to keep a pod that was evicted, preempted or shut down with its node."`
		SucceededTTL Value `split_words:"true" type:"TTL" usual:"1h" desc:"How long to keep any other pod that succeeded."`
		FailedTTL    Value `split_words:"true" type:"TTL" usual:"24h" desc:"How long to keep any other pod that failed."`
		PendingTTL   Value `split_words:"true" type:"PendingTTL" usual:"never" desc:"How long to keep a Pending pod in which no container has ever started, unless it is a Job's. The least is 5m. A slow image pull looks the same, so choose a long time."`
		StayWithJob  Value `split_words:"true" type:"Bool" usual:"true" desc:"Keep the pods of a finished Job until the Job is deleted. With false, the pod TTLs delete them, and the Job is kept."`
		Threshold    Value `type:"Count" usual:"0" desc:"Delete pods before their TTL if more finished pods than this would remain. Disrupted and succeeded pods are deleted first. 0 turns this off."`
	}
	Jobs struct {
		SucceededTTL  Value `split_words:"true" type:"TTL" usual:"never" desc:"How long to keep a Job that succeeded and sets no TTL itself. Preview this first, because a tool may run a missing Job again."`
		FailedTTL     Value `split_words:"true" type:"TTL" usual:"never" desc:"How long to keep a Job that failed and sets no TTL itself."`
		SupersededTTL Value `split_words:"true" type:"TTL" usual:"never" desc:"How long to keep a CronJob's failed Job if a later run has succeeded."`
		PendingTTL    Value `split_words:"true" type:"PendingTTL" usual:"never" desc:"How long to keep a Job none of whose pods has ever started a container. The least is 5m."`
	}
	Owners            Value `type:"OwnerKinds" desc:"Allow deleting the finished pods and Jobs of these kinds of owner. Write each as Kind.group, such as ScaledJob.keda.sh."`
	FinishedOwners    Value `split_words:"true" type:"FinishingKinds" desc:"Allow deleting the pods and Jobs of these kinds of owner, once the owner has finished. Write each as Kind.group, such as TaskRun.tekton.dev. The chart grants permission to get those kinds."`
	DeployTools       Value `split_words:"true" type:"Tools" desc:"Allow deleting the finished pods and Jobs that these deploy tools applied, such as helm. The next deploy may then run such a Job again. The entry hooks allows only the hooks of Helm and Argo CD. Some charts look up their hook Job at each start."`
	Overrides         Value `type:"Overrides" desc:"Other TTLs and owners for some namespaces, labels or causes, as a list such as [{name: payments, namespaces: [pay], pods: {failedTTL: 7d}}]. The first entry that matches an object applies."`
	MaxTTL            Value `split_words:"true" type:"TTL" usual:"never" desc:"The longest TTL that an annotation or a Job's spec can set. With never, there is no limit. 0 does not turn it off, but makes every such TTL pass at once."`
	QuotaHeadroom     Value `split_words:"true" type:"Percent" usual:"0" desc:"The percentage of a count/jobs.batch quota to keep free, by deleting Jobs before their TTL. 0 turns this off."`
	NamespaceSelector Value `split_words:"true" type:"LabelSelector" merge:"add" desc:"Clean only the namespaces that match this label selector, such as team=data."`
	LabelSelector     Value `split_words:"true" type:"LabelSelector" merge:"add" desc:"Delete only the pods and Jobs that match this label selector, such as tier!=db. In YAML, quote a selector that begins with an exclamation mark."`
	PodFieldSelector  Value `split_words:"true" type:"FieldSelector" merge:"add" desc:"Delete only the pods that match this field selector, such as status.phase=Failed. A due Job that has no pods is still deleted."`
	MaxDeletions      Value `split_words:"true" type:"Count" usual:"0" desc:"The most objects that one run deletes. Those that are refused or have changed do not count. With 0, there is no limit."`
	Log               struct {
		Level  Value `type:"Level" usual:"info" role:"own" desc:"The log level: debug, info, warn or error. At debug, the log says why each object is kept."`
		Format Value `type:"Format" usual:"text" role:"own" desc:"The log format: text or json. Text is coloured only on a terminal."`

		TerminationMessages Value `split_words:"true" type:"Bool" usual:"false" role:"own" desc:"Copy a container's termination message into the log and the history. Such a message can contain secrets."`
	}
	Pushgateway struct {
		URL Value `type:"URL" role:"own" desc:"The Pushgateway to which a real run pushes its metrics, such as http://pushgateway.monitoring:9091. In the chart, take a URL with a password from a Secret, with CLEANUP_PUSHGATEWAY_URL in extraEnv."`
		Job Value `type:"string" usual:"pod-cleanup" role:"own" desc:"The job label of the pushed metrics. Give each release its own."`
	}
	Rate       Value `type:"Rate" usual:"50" role:"pace" desc:"API requests a second, including lists and retries. auto starts at 50, grows to at most 2,000, and slows down when the API server does. It is the default of the command delete."`
	Timeout    Value `type:"Timeout" usual:"10m" role:"pace" desc:"How long a command may take before it stops and reports. The chart sets this to two thirds of activeDeadlineSeconds."`
	Burst      Value `type:"Positive" usual:"50" role:"pace" desc:"How many requests can be sent at once after a pause."`
	PageSize   Value `split_words:"true" type:"Positive" usual:"250" role:"pace" desc:"How many objects one list request asks for."`
	MaxObjects Value `split_words:"true" type:"Positive" usual:"100000" role:"pace" desc:"The most objects that a run evaluates at a time, if they fit its memory. With more, it uses a temporary file."`
	Spool      struct {
		SizeLimit Value `split_words:"true" type:"Size" usual:"512Mi" role:"own" desc:"The most that a run writes to its temporary file, such as 2Gi. The chart adds an emptyDir of this size. With 0, there is no file and no volume, so a large backlog takes several runs."`
	}
}

// Value is a setting's text and its origin, such as a flag, which errors name. A blank text means the default.
type Value struct{ Text, Origin string }

// Decode implements envconfig.Decoder.
func (v *Value) Decode(text string) error {
	v.Text = text
	return nil
}

// IsGiven reports whether a flag, an environment variable or a release has set the value.
func (v Value) IsGiven() bool { return v.Origin != "" }

// FromEnvironment reads our environment variables, and treats an empty one as unset. It rejects an unknown name that
// has our prefix, because ignoring a misspelt exclusion would make a run delete more.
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

// With returns a copy in which every setting that is set in others is replaced.
func (values Values) With(others Values) Values {
	for _, v := range others.Given() {
		*v.In(&values) = *v.In(&others)
	}
	return values
}

// Merge returns a copy with a later source applied. The later source replaces most settings. Exclusions and selectors
// are combined instead, so that a flag which excludes one namespace does not cancel another exclusion.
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

// Join appends to a comma-separated list, which may be empty.
func Join(list, more string) string {
	if len(Items(list)) == 0 {
		return more
	}
	return strings.Trim(list, ", \t\r\n") + "," + more
}

// Given lists the settings that a flag, an environment variable or a release has set.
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

package policy

// The settings that an override or a piece of advice can change.
const (
	PodsDisruptedTTL  Key = "pods.disruptedTTL"
	PodsSucceededTTL  Key = "pods.succeededTTL"
	PodsFailedTTL     Key = "pods.failedTTL"
	PodsPendingTTL    Key = "pods.pendingTTL"
	JobsSucceededTTL  Key = "jobs.succeededTTL"
	JobsFailedTTL     Key = "jobs.failedTTL"
	JobsSupersededTTL Key = "jobs.supersededTTL"
	JobsPendingTTL    Key = "jobs.pendingTTL"
	MaxTTL            Key = "maxTTL"
	Owners            Key = "owners"
	FinishedOwners    Key = "finishedOwners"
)

// Field returns a pointer to one of those settings, and nil for any other key.
func (s *Settings) Field(key Key) Field {
	return map[Key]Field{
		PodsDisruptedTTL: &s.Pods.DisruptedTTL, PodsSucceededTTL: &s.Pods.SucceededTTL, PodsFailedTTL: &s.Pods.FailedTTL, PodsPendingTTL: &s.Pods.PendingTTL,
		JobsSucceededTTL: &s.Jobs.SucceededTTL, JobsFailedTTL: &s.Jobs.FailedTTL, JobsSupersededTTL: &s.Jobs.SupersededTTL, JobsPendingTTL: &s.Jobs.PendingTTL,
		MaxTTL: &s.MaxTTL, Owners: &s.Owners, FinishedOwners: &s.FinishedOwners,
	}[key]
}

// Field is a setting that can be given a value.
type Field interface{ UnmarshalText(text []byte) error }

// Change is a setting, and a value that it takes.
type Change struct {
	Key   Key
	Value string
}

func (s Settings) with(changes []Change) *Settings {
	for _, c := range changes {
		if err := s.Field(c.Key).UnmarshalText([]byte(c.Value)); err != nil {
			panic(err) // whoever made the change has checked it
		}
	}
	return &s
}

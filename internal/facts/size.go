package facts

// These are the bytes that a record uses, including its decision and its entries in a plan's lists, and the bytes that
// its optional fields add.
const (
	recordSize = 720
	partSize   = 80
	ownerSize  = 200 // with its link to the owner's decision
	mapSize    = 340
)

// Size estimates how many bytes of memory are needed to store and evaluate the record.
func (r *Record) Size() int {
	e, m := &r.Evidence, &r.Metadata
	size := recordSize + textSize(
		r.Namespace,
		r.Name,
		string(r.UID),
		r.ResourceVersion,
		e.Node,
		e.Message,
		e.TerminationMessage,
		e.Container,
		e.Image,
		e.MadeBy,
		e.AppliedBy,
		m.Mistake,
		m.KeepMistake,
		m.Finalizers,
		m.ManagedBy,
	)
	size += textSize(e.Causes...) + textSize(m.DeployTools...) + textSize(m.HookOf...)
	size += 16 * (len(e.Causes) + len(m.DeployTools) + len(m.HookOf))
	size += setSize(m.Labels) + setSize(r.Fields)
	if r.Obstacle != nil {
		size += partSize + textSize(r.Obstacle.Message, r.Obstacle.Subject)
	}
	if r.CountsLivePods || r.Unstarted != nil {
		size += partSize + recordSize // it may be copied
	}
	for _, o := range r.Owners {
		size += ownerSize + textSize(string(o.Kind), o.Version, o.Name, string(o.UID))
	}
	return size
}

func setSize(set map[string]string) int {
	size := min(len(set), 1) * mapSize
	for key, value := range set {
		size += partSize + textSize(key, value)
	}
	return size
}

// textSize rounds up as Go's allocator does.
func textSize(texts ...string) (size int) {
	for _, text := range texts {
		size += (len(text) + 15) &^ 15
	}
	return size
}

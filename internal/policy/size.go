package policy

// The memory that a record takes with its verdict and its places in a plan's
// lists, and that its marks, its obstacle, being unstarted and each owner add.
const (
	recordSize    = 608
	marksSize     = 160
	obstacleSize  = 64
	unstartedSize = 64
	causeSize     = 16
	ownerSize     = 80
	familySize    = 64 // what linking an owner costs
)

// Size estimates the bytes of memory that it takes to hold and judge the record.
func (r *Record) Size() int {
	size := recordSize + textSize(r.Namespace, r.Name, string(r.UID), r.ResourceVersion,
		r.Evidence.Node, r.Evidence.Cause, r.Evidence.Message, r.Evidence.Container, r.Evidence.Image, r.Evidence.MadeBy)
	if m := r.Marks; m != nil {
		size += marksSize + textSize(string(m.Mistake), string(m.KeepMistake), string(m.Finalizers), string(m.ManagedBy))
	}
	size += textSize(r.OtherCauses...) + len(r.OtherCauses)*causeSize
	if r.Obstacle != nil {
		size += obstacleSize + textSize(r.Obstacle.Message, r.Obstacle.Subject)
	}
	if r.Unstarted != nil {
		size += unstartedSize
	}
	if r.CountsLivePods || r.Unstarted != nil {
		size += recordSize // it may be copied
	}
	if r.OtherView != nil {
		size += r.OtherView.Size()
	}
	for _, o := range r.Owners {
		size += ownerSize + textSize(string(o.Kind), o.Version, o.Name, string(o.UID))
		if o.IsFamily() {
			size += familySize
		}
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

package backlog

import (
	"encoding/binary"
	"iter"
	"time"

	"pod-cleanup/internal/policy"
)

// A codec either writes fields or reads them, so that one list of a type's fields serves both ways.
// encoding/gob would take several times the CPU, and repeat its description of the types in each block.
type codec struct {
	reading bool
	out     []byte
	in      string // the texts that are read are views of it, which saves an allocation for each
}

func encodeRecord(out []byte, r *policy.Record) []byte {
	c := codec{out: out}
	c.record(r)
	return c.out
}

func decodeAll(items iter.Seq[[]byte]) iter.Seq[*policy.Record] {
	return func(yield func(*policy.Record) bool) {
		for item := range items {
			c, r := codec{reading: true, in: string(item)}, &policy.Record{}
			c.record(r)
			if !yield(r) {
				return
			}
		}
	}
}

func encodeDeletion(d policy.Deletion) []byte {
	var c codec
	c.deletion(&d)
	return c.out
}

func decodeDeletion(item []byte) (d policy.Deletion) {
	c := codec{reading: true, in: string(item)}
	c.deletion(&d)
	return d
}

func (c *codec) deletion(d *policy.Deletion) {
	c.judged(&d.Judged)
	for i := range length(c, &d.Takes) {
		c.judged(&d.Takes[i])
	}
	for i := range length(c, &d.UnstartedPods) {
		if present(c, &d.UnstartedPods[i]) {
			c.record(d.UnstartedPods[i])
		}
	}
}

func (c *codec) judged(j *policy.Judged) {
	number(c, &j.Reason)
	text(c, &j.Override)
	if present(c, &j.Record) {
		c.record(j.Record)
	}
}

func (c *codec) record(r *policy.Record) {
	number(c, &r.Kind)
	number(c, &r.Outcome)
	number(c, &r.Propagation)
	c.flag(&r.Failure)
	c.flag(&r.Deleting)
	c.flag(&r.CountsLivePods)
	c.flag(&r.FailsLabelSelector)
	c.flag(&r.FailsFieldSelector)
	text(c, &r.Namespace)
	text(c, &r.Name)
	text(c, &r.UID)
	text(c, &r.ResourceVersion)
	c.time(&r.Started)
	c.time(&r.Finished)
	c.evidence(&r.Evidence)
	for i := range length(c, &r.OtherCauses) {
		text(c, &r.OtherCauses[i])
	}
	for i := range length(c, &r.Owners) {
		c.owner(&r.Owners[i])
	}
	if present(c, &r.Marks) {
		c.marks(r.Marks)
	}
	if present(c, &r.Obstacle) {
		c.obstacle(r.Obstacle)
	}
	if present(c, &r.Unstarted) {
		c.unstarted(r.Unstarted)
	}
	if present(c, &r.OtherView) {
		c.record(r.OtherView)
	}
}

func (c *codec) evidence(e *policy.Evidence) {
	text(c, &e.Node)
	text(c, &e.Cause)
	text(c, &e.Message)
	text(c, &e.Container)
	text(c, &e.Image)
	number(c, &e.ExitCode)
	text(c, &e.MadeBy)
}

func (c *codec) owner(o *policy.Owner) {
	text(c, &o.Kind)
	text(c, &o.Version)
	text(c, &o.Name)
	text(c, &o.UID)
	c.flag(&o.Controller)
}

func (c *codec) marks(m *policy.Marks) {
	c.flag(&m.Keep)
	for i := range m.Selected {
		number(c, &m.Selected[i])
	}
	c.statedTTL(&m.TTL)
	c.statedTTL(&m.FailedTTL)
	c.statedTTL(&m.SpecTTL)
	text(c, &m.Mistake)
	text(c, &m.KeepMistake)
	text(c, &m.Finalizers)
	text(c, &m.ManagedBy)
	text(c, &m.DeployTool)
}

func (c *codec) statedTTL(s *policy.StatedTTL) {
	number(c, &s.TTL)
	c.flag(&s.Stated)
}

func (c *codec) obstacle(o *policy.Obstacle) {
	number(c, &o.Kind)
	c.time(&o.Since)
	text(c, &o.Message)
	text(c, &o.Subject)
}

func (c *codec) unstarted(u *policy.Unstarted) {
	c.time(&u.Created)
	c.time(&u.Since)
	c.flag(&u.Labelled)
	number(c, &u.Queue)
	number(c, &u.Active)
	c.flag(&u.Forgets)
}

func number[T ~uint8 | ~int32 | ~int64 | ~int](c *codec, n *T) {
	if !c.reading {
		c.out = binary.AppendVarint(c.out, int64(*n))
		return
	}
	front := c.in[:min(len(c.in), binary.MaxVarintLen64)]
	value, size := binary.Varint([]byte(front))
	*n, c.in = T(value), c.in[size:]
}

func text[T ~string](c *codec, s *T) {
	size := len(*s)
	number(c, &size)
	if !c.reading {
		c.out = append(c.out, *s...)
		return
	}
	*s, c.in = T(c.in[:size]), c.in[size:]
}

func (c *codec) flag(b *bool) {
	var n uint8
	if *b {
		n = 1
	}
	number(c, &n)
	if c.reading {
		*b = n == 1
	}
}

func (c *codec) time(t *time.Time) {
	seconds, nanoseconds := t.Unix(), t.Nanosecond()
	number(c, &seconds)
	number(c, &nanoseconds)
	if c.reading {
		*t = time.Unix(seconds, int64(nanoseconds)).UTC()
	}
}

// present handles whether a pointer is set, and reports that.
func present[T any](c *codec, pointer **T) bool {
	isSet := *pointer != nil
	c.flag(&isSet)
	if c.reading && isSet {
		*pointer = new(T)
	}
	return isSet
}

// length handles the length of a slice, and returns it.
func length[T any](c *codec, slice *[]T) int {
	n := len(*slice)
	number(c, &n)
	if c.reading && n > 0 {
		*slice = make([]T, n)
	}
	return n
}

package fairqueue

import "slices"

// A source has the items of one lane. It can fetch them ahead of their turns.
type source[T any] struct {
	next  func() (T, error)
	ahead []T
	err   error
}

// peek returns an item without removing it. Index 0 is the next item.
func (s *source[T]) peek(index int) (item T, err error) {
	for len(s.ahead) <= index && s.err == nil {
		if item, s.err = s.next(); s.err == nil {
			s.ahead = append(s.ahead, item)
		}
	}
	if len(s.ahead) <= index {
		return item, s.err
	}
	return s.ahead[index], nil
}

func (s *source[T]) take() (T, error) {
	item, err := s.peek(0)
	if err == nil {
		s.ahead = slices.Delete(s.ahead, 0, 1)
	}
	return item, err
}

// Upcoming returns the items in progress, followed by up to n items that are likely to be next. The total weight of the
// latter is limited by MaxWeight, because they stay in memory until they are processed.
func (q *Queue[T]) Upcoming(n int) (items []T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range q.tickets {
		items = append(items, t.item)
	}
	lanes, weight := slices.Concat(q.scheduler.quick, q.scheduler.slow), 0
	for index := 0; len(lanes) > 0; index++ {
		for _, l := range lanes {
			if n == 0 || weight > q.MaxWeight {
				return items
			}
			item, err := q.sources[l].peek(index)
			if err != nil {
				return items // the worker that takes this item reports the error
			}
			items = append(items, item)
			weight += q.Weigh(item)
			n--
		}
		lanes = slices.DeleteFunc(lanes, func(l *lane) bool { return l.waiting == index+1 })
	}
	return items
}

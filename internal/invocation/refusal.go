package invocation

import "errors"

// A Refusal is the error for a command line that must not run as it is, and the commands that could replace it.
type Refusal struct {
	Problem     string
	Corrections []Correction
}

// A Correction is a command line, and the beginning of a sentence that says what it does.
type Correction struct {
	Purpose string
	Line    CommandLine
}

func (r *Refusal) Error() string { return r.Problem }

// refuse returns a Refusal. It leaves out any correction that would itself be refused.
func (inv *Invocation) refuse(problem string, corrections ...Correction) error {
	refusal := &Refusal{Problem: problem}
	for _, c := range corrections {
		c.Line.AfterDash = nil // CommandLine.String writes no --.
		corrected := &Invocation{Line: c.Line, env: inv.env, kindFirst: inv.kindFirst}
		corrected.env.CanAsk = true
		err := corrected.parse()
		if further, isRefusal := errors.AsType[*Refusal](err); isRefusal {
			refusal.Corrections = append(refusal.Corrections, further.Corrections...)
		} else if err == nil {
			refusal.Corrections = append(refusal.Corrections, Correction{c.Purpose, standalone(c.Line, inv.env)})
		}
	}
	return refusal
}

// NotFoundError means that the command line is valid, but the release that it asks for could not be found.
type NotFoundError string

func (e NotFoundError) Error() string { return string(e) }

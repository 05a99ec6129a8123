// Package policy decides what is deleted. It takes records, settings and a time, and returns a decision for each
// record. It does no I/O, reads no clock and has no text for users. No other package makes an object due.
//
// A protection is a reason to keep an object, and it has one of four levels. A deletion rule is a reason to delete an
// object, and it overrides the protections up to some level. An object is due, and gets a DELETE, only if a rule
// matches it and overrides all of its protections.
//
// An object can also be deleted with no DELETE of its own, when the garbage collector removes it with a pod or Job that
// owns it. Most of its protections do not prevent that. family.go makes those that do into protections of the owner.
//
// Read in this order:
//
//	levels.go       the protections and their levels
//	rules.go        the table of deletion rules, and the one function that makes an object due
//	protections.go  the protections that come from the scope and from pins
//	jobpods.go      the protections that a pod gets from its Job
//	timers.go       the protections that come from a TTL
//	owners.go       the protections that come from owners and deploy tools
//	family.go       the protections that come from what an object owns, and what is deleted with it
//	plan.go         Decide, which applies the rules in their order
//	pending.go      what counts as never having started
//	early.go        which objects are chosen by the three settings that delete early
//
// settings.go and scope.go have the inputs, and decision.go and forecast.go have the outputs.
package policy

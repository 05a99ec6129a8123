// Package policy decides what is deleted: records, settings and a time go in, and verdicts come out.
// It does no I/O, reads no clock and has no sentences, and no other package makes an object due.
//
// A hold is a reason to keep an object, and every hold is asked of every object. A claim is a way to be deleted, and
// names the holds that it passes. An object is due, and gets a DELETE, only if a claim wants it and passes all its
// holds.
//
// It can also go with no DELETE of its own, when the garbage collector takes it with a pod or Job that owns it. Most of
// its holds don't stop that. Those that do are in mustStay, which makes them a hold on the owner.
//
// Read in this order:
//
//	claims.go   the table of claims, and the one function that makes an object due
//	holds.go    the table of holds, and those that go by scope, pins and Jobs
//	clocks.go   the holds that go by a TTL
//	owners.go   the holds of owners and deploy tools
//	family.go   the holds of what an object owns, and what goes with it
//	plan.go     Decide, which makes the claims in their order
//	pending.go  what counts as never having started
//	early.go    which objects the three settings that delete early choose
//
// settings.go and scope.go have the inputs, and verdict.go the outputs.
package policy

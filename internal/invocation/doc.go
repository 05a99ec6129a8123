// Package invocation works out what a command line means. Every command gets its cluster, settings, selection and
// protections from one pure function:
//
//	Resolve(command line, environment, the releases that were found) -> Invocation
//
// The package does no I/O. SearchFor tells the caller which releases to look for.
//
// Read in this order:
//
//	line.go         what was typed, and the one function that writes it as a shell command
//	invocation.go   Resolve
//	settings.go     how the sources of the settings are merged
//	objects.go      which objects the arguments and filters select
//	delete.go       the defaults of delete, and the settings that it ignores
//	lost.go         the command lines that delete refuses, because a script may have lost part of them
//	releases.go     which release's settings a command uses
//	protections.go  what the other releases protect
//	comparison.go   the two sets of settings that diff compares
//	suggest.go      the commands that we print for the user to run
package invocation

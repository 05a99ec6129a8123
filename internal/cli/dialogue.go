package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
	"pod-cleanup/internal/sweep"
)

// A dialogue is what pod-cleanup delete shows and asks.
type dialogue struct {
	*app
	connection
	preview *inspect.Preview
	bar     *progressbar.ProgressBar
}

func (d *dialogue) confirm(ctx context.Context, found survey.Findings) sweep.Answer {
	preview := d.preview.Report(found.Now)
	fmt.Fprint(d.stderr, preview.Text(widthOf(d.stderr)))
	d.sayMisses(found)
	if !found.Complete() {
		d.say("Not everything could be read, so more may match than is shown. Only what is shown can go.")
	}
	due, noun := preview.Due(), preview.Kind.Noun()
	what := report.Plural(due, noun)
	if d.MaxDeletions > 0 && due > d.MaxDeletions {
		due, what = d.MaxDeletions, report.Number(d.MaxDeletions)+" of those "+what
		d.say("The setting maxDeletions lets only " + report.Number(due) + " go. To lift it, add --max-deletions 0.")
	}
	if preview.Pods > 0 {
		what += ", whose " + report.Plural(preview.Pods, "pod") + " and their logs go too,"
	}
	if due == 0 {
		d.say("No finished " + noun + " matches and may go.")
		if preview.Jobs > 0 {
			d.say("For the " + report.Plural(preview.Jobs, "finished Job") + " here, give the same flags to " + d.name +
				" delete jobs.")
		}
		return sweep.NotAsked
	}

	answer := sweep.NotAsked
	if !d.flags.yes && !d.DryRun {
		answer = d.ask(ctx, report.Question(what, due, d.clusterName(d.connection), d.Rate))
	}
	if answer != sweep.No && d.showsBar() {
		d.startBar(due)
	}
	return answer
}

// ask takes only a whole line for a yes, and only one that was typed after the question.
func (d *dialogue) ask(ctx context.Context, question string) sweep.Answer {
	if err := discardTyped(d.stdin); err != nil {
		d.say("The terminal can't be used for a question, so nothing was deleted: " + err.Error())
		return sweep.No
	}
	fmt.Fprint(d.stderr, question)
	line, err := untilStopped(ctx, func() ([]byte, error) { return bufio.NewReader(d.stdin).ReadBytes('\n') })
	word := strings.ToLower(strings.TrimSpace(string(line)))
	switch {
	case err != nil:
		fmt.Fprintln(d.stderr)
	case word == "y", word == "yes":
		return sweep.Yes
	}
	d.say("Nothing was deleted.")
	return sweep.No
}

// showsBar is false where the records themselves were asked for: in a dry run, or as JSON.
func (d *dialogue) showsBar() bool {
	return isTerminal(d.stdout) && !d.DryRun && !d.LogJSON
}

func (d *dialogue) startBar(total int) {
	d.bar = progressbar.NewOptions(total,
		progressbar.OptionSetWriter(d.stdout),
		progressbar.OptionSetWidth(30),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond),
	)
}

func (d *dialogue) done() { _ = d.bar.Add(1) } // standard output notes its own failures

func (d *dialogue) endBar() {
	if d.bar != nil {
		fmt.Fprintln(d.stdout)
	}
}

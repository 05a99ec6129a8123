package command

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"pod-cleanup/internal/inspect"
	"pod-cleanup/internal/report"
	"pod-cleanup/internal/survey"
	"pod-cleanup/internal/sweep"
)

func (c connection) delete(ctx context.Context) error {
	c.introduce()
	c.reader = c.readerWithProgress()
	d := &prompt{connection: c, preview: inspect.NewPreview(c.Selection)}
	options := sweep.DeleteOptions{
		Selection: c.Selection,
		OlderThan: c.OlderThan,
		Show:      d.preview.Add,
		Confirm:   d.confirm,
		Ended:     d.endBar,
	}
	if d.showsBar() {
		options.Done = func() { d.advanceBar() }
	}
	if !c.sweeper().Delete(ctx, options).Success {
		return Failure{}
	}
	return c.checkNamesExist(d.missingNames)
}

// A prompt shows the preview of "delete", asks for confirmation, and shows the progress bar.
type prompt struct {
	connection
	preview      *inspect.Preview
	missingNames []string
	// advanceBar is nil until the progress bar is shown.
	advanceBar func()
}

func (d *prompt) confirm(ctx context.Context, found survey.Findings) sweep.Answer {
	preview := d.preview.Report(found.Now)
	d.missingNames = found.MissingNames()
	fmt.Fprint(d.Stderr, preview.Text(d.Stderr.Width()))
	d.printMisses(found)
	if !found.Complete() {
		d.printNote("Not everything could be read, so more may match than is shown. Only what is shown can be deleted.")
	}
	due, what := preview.Due(), preview.Description()
	if due == 0 {
		d.printNothingIsDue(preview)
		return sweep.NotAsked
	}
	if d.MaxDeletions > 0 && due > d.MaxDeletions {
		due = d.MaxDeletions
		what = report.Number(due) + " of those " + what
		d.printNote("The setting maxDeletions allows only " + report.Number(due) +
			". To remove that limit, add --max-deletions 0.")
	}

	answer := sweep.NotAsked
	switch {
	case d.DryRun:
		d.printNote("This is a dry run, and a real one would delete " + what + ".")
	case d.Line.Yes:
		d.printNote("Deleting " + what + ".")
	default:
		if len(d.missingNames) > 0 { // The user may have typed a namespace where a name belongs.
			d.printNote("WARNING: " + report.MissingWords(d.Selection, d.missingNames) + ".")
		}
		answer = d.ask(ctx, report.ConfirmationPrompt(what, due, d.Cluster.String(), d.Config))
	}
	if answer != sweep.No && d.showsBar() {
		d.advanceBar = d.StartBar(due)
	}
	return answer
}

func (d *prompt) printNothingIsDue(preview report.Preview) {
	if preview.HasKept() {
		d.printNote("Everything that matches is kept, so there is nothing to delete.")
	} else {
		d.printNote("No finished " + preview.Kind.Noun() + " matches.")
	}
	if preview.Jobs > 0 {
		d.printNote("The same flags match " + report.Plural(preview.Jobs, "finished Job") +
			". This command shows which can be deleted, and asks first:")
		fmt.Fprint(d.Stderr, report.Command(d.SameForJobs().String()))
	}
}

func (d *prompt) ask(ctx context.Context, question string) sweep.Answer {
	switch yes, err := d.Ask(ctx, question); {
	case err != nil:
		d.printNote("The terminal can't be used for a question: " + err.Error())
	case yes:
		err := d.checkReleasesAgain(ctx)
		if err == nil {
			return sweep.Yes
		}
		d.printNote("Run the command again: " + err.Error() + ".")
	}
	d.printNote("Nothing was deleted.")
	return sweep.No
}

// checkReleasesAgain makes sure that no release has gained an exclusion or a selector while the question was open.
func (d *prompt) checkReleasesAgain(ctx context.Context) error {
	again, _, err := d.resolve(ctx, d.Line)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(again.Settings, d.Config.Settings) {
		return errors.New("the settings of a release have changed since the question")
	}
	return nil
}

// showsBar reports whether a progress bar replaces the log records. With a dry run or JSON, the user wants the records.
func (d *prompt) showsBar() bool { return d.Stdout.IsTerminal() && !d.DryRun && !d.LogJSON }

func (d *prompt) endBar() {
	if d.advanceBar != nil {
		fmt.Fprintln(d.Stdout)
	}
}

package reference

import (
	"bufio"
	"io"
	"os"
	"strings"

	"github.com/creack/pty"
)

// startOnTerminal starts the command with a terminal as standard input and error, and reads that up to the question.
// Standard output goes there too, unless the command has its own.
func (c *command) startOnTerminal() (person *os.File, asked bool) {
	person, terminal, err := pty.Open()
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { person.Close() })
	c.Stdin, c.Stderr = terminal, terminal
	if c.Stdout == nil {
		c.Stdout = terminal
	}
	err = c.Start()
	terminal.Close()
	for screen := bufio.NewReader(person); err == nil && !strings.HasSuffix(c.stderr.String(), "[y/N]"); {
		var seen string
		seen, err = screen.ReadString(']')
		c.stderr.WriteString(seen)
	}
	return person, err == nil
}

// answer waits for the command's question, lets something happen, and types a line.
func (c *command) answer(line string, meanwhile func()) {
	person, asked := c.startOnTerminal()
	if !asked {
		c.t.Fatalf("it asks no question:\n%s", &c.stderr)
	}
	meanwhile()
	_, _ = person.WriteString(line + "\n")
	go func() { _, _ = io.Copy(io.Discard, person) }()
}

// agree says yes if the command asks, and waits for its end.
func (c *command) agree() {
	if person, asked := c.startOnTerminal(); asked {
		_, _ = person.WriteString("y\n")
		_, _ = io.Copy(&c.stderr, person) // This returns an error once the command has exited.
	}
	c.exitCode()
}

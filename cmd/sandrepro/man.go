package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page",
		Example: "  sandrepro man | man -l -",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := io.WriteString(command.OutOrStdout(), manPage(command.Root()))
			return err
		},
	}
}

// manEnd holds the sections that no command's help supplies.
const manEnd = `.SH EXIT STATUS
For check, verify and reprotest:
.TP
.B 0
Reproducible, or every leak is accepted.
.TP
.B 1
Not reproducible.
.TP
.B 2
Bad usage.
.TP
.B 125
Could not tell.
.PP
diff exits 0, 1 or 2 as diff(1) does, and run passes its command's status on.
.SH ENVIRONMENT
.TP
.B NO_COLOR
When not empty, turns colour off.
.SH FILES
.TP
.I sandrepro.toml
In the source; has a key for every flag of check and run.
.SH SEE ALSO
.BR reprotest (1),
.BR diffoscope (1),
.BR deb\-buildinfo (5)
`

// manPage writes one page for all commands from their help. cobra/doc would write
// a page for each, and add a Markdown parser to the start-up of every build.
func manPage(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH SANDREPRO 1 \"\" \"sandrepro %s\" \"User Commands\"\n.ad l\n.nh\n", roff(root.Version))
	fmt.Fprintf(&page, ".SH NAME\nsandrepro \\- %s\n", roff(strings.ToLower(root.Short)))
	page.WriteString(".SH SYNOPSIS\n.nf\n")
	var commands []*cobra.Command
	for _, command := range root.Commands() {
		if command.IsAvailableCommand() {
			commands = append(commands, command)
			fmt.Fprintf(&page, "\\fBsandrepro\\fP %s\n", roff(command.Use))
		}
	}
	fmt.Fprintf(&page, ".fi\n.SH DESCRIPTION\n%s\n.SH COMMANDS\n", roff(root.Long))
	for _, command := range commands {
		manSection(&page, command)
	}
	return page.String() + manEnd
}

func manSection(page *strings.Builder, command *cobra.Command) {
	about := command.Long
	if about == "" {
		about = command.Short + "."
	}
	fmt.Fprintf(page, ".SS sandrepro %s\n%s\n", roff(strings.TrimPrefix(command.Parent().CommandPath()+" "+command.Use, "sandrepro ")), roff(about))
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		name := "--" + flag.Name
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		value, usage := pflag.UnquoteUsage(flag)
		fmt.Fprintf(page, ".TP\n\\fB%s\\fP \\fI%s\\fP\n%s\n", roff(name), roff(value), roff(usage))
	})
	if command.Example != "" {
		fmt.Fprintf(page, ".PP\n.EX\n%s\n.EE\n", roff(command.Example))
	}
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			manSection(page, sub)
		}
	}
}

// roff escapes text, so that no line is a request and what is copied from the
// page can be typed.
func roff(text string) string {
	escaper := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "\n.", "\n\\&.")
	return escaper.Replace("\n" + strings.TrimRight(text, "\n"))[1:]
}

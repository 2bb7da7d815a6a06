package rules

import "github.com/sandrepro/sandrepro/internal/rules/edit"

func userRules() []rule {
	const names = "USER|LOGNAME|USERNAME"
	git := func(args, hint, word string) sign { return run("git").with(args).say(hint).fix(printing(word)) }
	return []rule{{
		// The first build keeps the caller's ids, so its trace does not show who asked for them.
		id: "user-command", causes: list(byUser), standIn: true,
		signs: list(
			run("id").with(`^ -[ug]$`).say("Leave the user's number out, or use 0.").fix(printing("0")),
			run("id", "whoami", "logname", "groups").unless(`\bid -[ug]\b(?: *[^ -]|$)`).fix(printing("unknown")),
			run("who", "getent"),
		),
	}, {
		id: "user-call", causes: list(byUser), standIn: true,
		signs: list(
			variable(names+"|E?UID|GROUPS|MAIL").fix(fixedVariable(names, "unknown")),
			variable("SHELL").leaks("shell").say("Name the shell, such as /bin/sh, instead of taking the user's from SHELL.").fix(fixedVariable("SHELL", "/bin/sh")),
			text(`\b(?:[gG]ete?[ug]id|getlogin|getuser|getpwuid|getgrgid|cuserid|userInfo|user\.Current)\b|"user\.name"|\.st_[ug]id\b|/etc/passwd\b`).fix(swap(
				`\b(?:getpass\.getuser|os\.getlogin)\(\)|\bpwd\.getpwuid\(os\.gete?uid\(\)\)(?:\.pw_name|\[0\])|\bos\.userInfo\(\)\.username|\bEtc\.getlogin\b|`+
					`\bSystem\.(?:getProperty\(["']user\.name["']\)|properties\[["']user\.name["']\])|\bgetlogin\(\)|\(getpwuid\s*\(?\$[<>]\)?\)\[0\]|\bscalar\(?\s*getpwuid\(\$[<>]\)\)?`, `"unknown"`,
			)),
			text(`\$\{user\.name\}`, other).fix(swap(`\$\{user\.name\}`, "unknown")),
			text(`\b(?:get_current_user|posix_get(?:e?[ug]id|login|pwuid))\(|\btcl_platform\(user\)`, php, tcl),
			text(`\$[<>]`, perl).leaks("uid").fix(swap(`=\s*(?P<it>\$[<>])\s*;`, "0")),
		),
	}, {
		id: "home-folder", causes: list(byHome), standIn: true, caveat: "the output now says ~, which the program that reads it has to expand",
		signs: list(
			variable("HOME|CARGO_HOME|XDG_[A-Z]+_HOME").fix(fixedVariable("HOME", "~")),
			text(`(?:^|[\s=:])~(?:[/\s)]|$)`, sh, mk),
			text(`\b(?:expanduser|homedir|home_dir|User(?:Home|Cache|Config)Dir|Path\.home|Dir\.home|HomeDir|pw_dir)\b|"user\.home"|\bglob\W+~`).
				fix(swap(`\bos\.path\.expanduser\(("[^"]*"|'[^']*')\)`, `\1`, `\bPath\.home\(\)`, `Path("~")`, `\bos\.homedir\(\)|\bDir\.home\b`, `"~"`)),
			text(`\bgetpw(?:uid|nam)\b.*(?:\[[57]\]|\bdir\b)`).fix(swap(`\(getpwuid\s*\(?\$[<>]\)?\)\[7\]|\bpwd\.getpwuid\(os\.gete?uid\(\)\)(?:\.pw_dir|\[5\])`, `"~"`)),
		),
	}, {
		id: "umask-read", causes: list(byUmask),
		signs: list(text(`\$\((?:shell )?umask\b|\x60umask\b|\bumask\s*(?:[(>|]|-S|$)|\bst_mode\b|\.Mode\(\)|\)\.mode\b`)),
	}, {
		id: "git-clone", causes: list(byVCS, byUser), standIn: true,
		signs: list(
			git(` config\b.* (?:user\.|remote\.)| remote\b| var GIT_`, "Leave out the clone's user and remote, which are no part of the commit.", "unknown"),
			git(` --abbrev-ref\b| symbolic-ref\b| --show-current\b| name-rev\b`, "Leave out the branch's name, which is no part of the commit.", "unknown"),
		),
	}, {
		id: "git-short-hash", causes: list(byVCS), neutral: true,
		hint: "Give the short hash a length, with --short=12 or --abbrev=12: git chooses one by the clone's size and settings.",
		signs: list(run("git").with(` --short(?: |$)| describe\b|%h|--oneline`).unless(`--abbrev=|--short=`).fix(onCommand(func(_ *site, command edit.Command) {
			for i, w := range command.Words {
				if w.Text == "--short" && matches(` rev-parse `, command.Args()) {
					command.Set(i, "--short=12")
				} else if w.Text == "describe" || w.Text == "log" || w.Text == "show" {
					command.Add(i, "--abbrev=12")
				}
			}
		}))),
	}}
}

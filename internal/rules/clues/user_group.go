package clues

import "github.com/sandrepro/sandrepro/sandbox"

func userGroupClues() Clues {
	return Clues{
		Summary: "the building user reached the output",
		Hint:    "Leave the user out, or use a fixed name.",
		Facts:   sandbox.SawIDs | sandbox.SawUserFile,
		// The first build keeps the caller's ids, so its trace does not show who asked for them.
		Commands: []Command{
			{Programs: list("id", "whoami", "logname", "groups", "who", "getent"), Silent: true},
			{Programs: list("stat", "ls", "find"), Args: ` -[a-zA-Z]*[ln]\b|%[uUgG]`, Silent: true, Reader: Reader{Hint: "Leave the owners out of the listing."}},
			archiver("tar", "tar", "Pass --owner=0 --group=0 --numeric-owner to tar."),
			archiver("bsdtar", "tar", "Pass --uid 0 --gid 0 --numeric-owner to bsdtar."),
			archiver("zip", "zip", "Use zip -X, which stores no owners."),
			archiver("ar", "ar", "Use ar's D modifier instead of U, which stores no times or owners."),
			archiver("cpio", "cpio", "Pass -R 0:0 to cpio."),
			archiver("mksquashfs", "squashfs", "Pass -all-root to mksquashfs."),
			archiver("dpkg-deb", "tar", "Pass --root-owner-group to dpkg-deb."),
			dumpCommand(),
		},
		Calls: []Call{
			variableCall("USER|LOGNAME|USERNAME|E?UID|GROUPS|MAIL", Reader{}),
			variableCall("SHELL", Reader{Fields: list("shell"), Hint: "Name the shell, such as /bin/sh, instead of taking the user's from SHELL."}),
			{Pattern: `\b(?:[gG]ete?[ug]id|getlogin|getuser|getpwuid|getgrgid|cuserid|userInfo|user\.Current)\b|"user\.name"|\.st_[ug]id\b|/etc/passwd\b`, Silent: true},
			{In: list(PHP, Tcl), Pattern: `\b(?:get_current_user|posix_get(?:e?[ug]id|login|pwuid))\(|\btcl_platform\(user\)`, Silent: true},
			{In: list(Perl), Pattern: `\$[<>]`, Silent: true, Reader: Reader{Fields: list("uid")}},
			archiverCall(Python, pythonTar, "tar", "Give add() a filter that sets uid and gid to 0, and uname and gname to root."),
			archiverCall(Go, goTar, "tar", "Clear the header's Uid, Gid, Uname and Gname."),
			archiverCall(CMake, cmakeArchive, "tar", "Use GNU tar with --owner=0 --group=0 --numeric-owner."),
			dumpCall(),
		},
	}
}

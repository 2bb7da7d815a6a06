package clues

func umaskClues() Clues {
	const chmod = "Set umask 022 in the build, and run chmod -R u=rwX,go=rX on what is packed."
	return Clues{
		Summary: "file modes follow the umask",
		Hint:    chmod,
		Commands: []Command{
			archiver("tar", "tar", "Pass --mode=u=rwX,go=rX to tar."),
			archiver("bsdtar", "tar", chmod),
			archiver("zip", "zip", chmod),
			archiver("ar", "ar", "Use ar's D modifier instead of U, which stores a fixed mode."),
			archiver("cpio", "cpio", chmod),
			archiver("mksquashfs", "squashfs", chmod),
			archiver("dpkg-deb", "tar", chmod),
			{Programs: list("stat", "ls", "find"), Args: ` -[a-zA-Z]*[ln]\b|%#?[aAmM]`, Reader: Reader{Hint: "Leave the modes out of the listing, or set them with chmod first."}},
		},
		Calls: []Call{
			{Pattern: `\$\((?:shell )?umask\b|\x60umask\b|\bumask\s*(?:[(>|]|-S|$)|\bst_mode\b|\.Mode\(\)|\)\.mode\b`},
			archiverCall(Python, pythonTar, "tar", "Give add() a filter that sets each mode to 0o644 or 0o755."),
			archiverCall(Python, pythonZip, "zip", "Write each member with a ZipInfo whose external_attr is fixed."),
			archiverCall(Go, goTar, "tar", "Set the header's Mode to 0o644 or 0o755."),
			archiverCall(Go, goZip, "zip", "Call SetMode on the header with 0o644 or 0o755."),
			archiverCall(CMake, cmakeArchive, "tar", chmod),
		},
	}
}

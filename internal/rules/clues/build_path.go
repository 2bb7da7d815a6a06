package clues

func buildPathClues() Clues {
	const (
		prefixMap = "Add -ffile-prefix-map=$PWD=. to the compiler's flags (in a makefile, -ffile-prefix-map=$(CURDIR)=.)."
		trimpath  = "Build with go build -trimpath."
		remap     = "Pass --remap-path-prefix=$PWD=. to rustc (for cargo, in RUSTFLAGS)."
	)
	// A path is mostly used to find files, and seldom to be written down.
	mapped := Reader{Unless: `-prefix-map|--remap-path-prefix`, Fields: list("path", "parent", "name")}
	debug := list(FieldDebugInfo)
	return Clues{
		Summary: "the build folder reached the output",
		Hint:    "Record a path relative to the source, or the path at which the file will be installed.",
		Commands: []Command{
			{Programs: list("pwd", "realpath"), Reader: mapped},
			{Programs: list("readlink"), Args: ` -[a-z]*[fem]| --canonicalize`, Reader: mapped},
			{
				Programs: list("cc", "c++", "gcc", "g++", "clang", "clang++", "gfortran", "as", "nasm"), Args: ` -g(?:[1-3]|gdb\d?|dwarf\S*)?(?: |$)`,
				Option: `(?:^|[\s"'=(])-g(?:[1-3]|gdb\d?|dwarf\S*)?(?:[\s"')]|$)|\b(?:Debug|RelWithDebInfo)\b|buildtype=debug|\bdebug=true`,
				Reader: Reader{Fields: debug, Hint: prefixMap},
			},
			{Programs: list("go"), Args: `^ (?:build|install)\b`, Reader: Reader{Unless: `-trimpath`, Fields: debug, Hint: trimpath}},
			{Programs: list("rustc"), Args: `\.rs\b`, Option: `^\s*debug\s*=\s*(?:true|[12])`, Reader: Reader{Fields: debug, Hint: remap}},
			{Programs: list("python"), Args: `compileall|py_compile`, Reader: Reader{Hint: "Give compileall the installed folder with -d, or -s and -p."}},
			dumpCommand(),
		},
		Calls: []Call{
			variableCall("PWD|OLDPWD|INIT_CWD|CARGO_MANIFEST_DIR|OUT_DIR", mapped),
			{In: list(Make, Shell), Pattern: `[$@][({]?(?:CURDIR|abs_\w*dir|ac_pwd|ac_abs_\w+)\b|\$[({](?:abspath|realpath)\b|(?:\$\(|\x60|&& |; )(?:shell )?pwd\b`, Reader: mapped},
			{In: list(Shell), Pattern: `\$\{?ac_configure_args\b`, Reader: Reader{
				Fields: mapped.Fields, Hint: "Leave configure's arguments out of the program, or remove -ffile-prefix-map=... and other paths from them.",
			}},
			{In: list(Make, Shell, CMake), Pattern: `(?:AC_DEFINE_UNQUOTED\W+\w+|-D\w+=|#define \w+).*\$[({]?(?:CMAKE_)?(?:C|CXX|CPP|LD)_?FLAGS\b`, Reader: Reader{
				Fields: mapped.Fields, Hint: "Leave the compiler's flags out of the program, or remove -ffile-prefix-map=... and other paths from them.",
			}},
			{In: list(CMake), Pattern: `\b\w+_(?:SOURCE|BINARY|LIST)_DIR\b`, Reader: Reader{Unless: mapped.Unless, Fields: mapped.Fields, Weak: true}},
			{In: list(Meson), Pattern: `\b\w*(?:source|build)_(?:dir|root)\(|\.full_path\(`, Reader: mapped},
			{
				In: list(C, Go, Java, JavaScript, Perl, PHP, Python, Ruby, Rust), Reader: mapped,
				Pattern: `\b(?:getcwd|cwd|Getwd|current_dir|abspath|abs_path|realpath(?:Sync)?|rel2abs|canonicalize|expand_path|` +
					`resolve|absolute|filepath\.Abs|get(?:Absolute|Canonical)(?:Path|File)|toAbsolutePath|runtime\.Caller)\(|` +
					`\b(?:__file__|__dirname|__filename|__dir__|getcwd|Dir\.pwd)\b|\bimport\.meta\.|"user\.dir"|\$(?:FindBin::)?(?:Real)?Bin\b`,
			},
			{In: list(PHP, Tcl), Pattern: `\b__(?:DIR|FILE)__\b|\[(?:pwd\]|file normalize\b)`, Reader: mapped},
			{In: list(C), Pattern: `__FILE__|\bassert\s*\(`, Compiled: true, Reader: Reader{Fields: mapped.Fields, Shape: `\.(?:c|cc|cpp|cxx|h|hpp)\b`, Weak: true, Hint: prefixMap}},
			{In: list(Rust), Pattern: `env!\("(?:CARGO_MANIFEST_DIR|OUT_DIR|PWD)"`, Compiled: true, Reader: Reader{Unless: `\binclude(?:_str|_bytes)?!`, Fields: mapped.Fields}},
			dumpCall(),
		},
	}
}

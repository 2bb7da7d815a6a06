package clues

import "strings"

// list keeps the tables short.
func list[T any](items ...T) []T { return items }

// variableCall matches the reading of environment variables, in any language.
func variableCall(names string, reader Reader) Call {
	pattern := `\$[{(]?(?:` + names + `)\b|["'{](?:` + names + `)["'}]|(?i:\benv)[.(](?:` + names + `)\b`
	sets := `(?:` + names + `)["']?[\]}]\s*=[^=~]|(?i:setenv)\(["'](?:` + names + `)["']`
	reader.Unless = strings.TrimSuffix(sets+"|"+reader.Unless, "|")
	return Call{Pattern: pattern, Silent: true, Reader: reader}
}

// dumpCommand and dumpCall read the whole environment, and so every variation
// that lives in it.
func dumpCommand() Command {
	return Command{Programs: list("env", "printenv"), Args: `^( -0| --null)?$`, Silent: true, Reader: Reader{Hint: dumpHint}}
}

func dumpCall() Call {
	return Call{
		Pattern: `\bos\.environ(?:\.(?:items|keys|values|copy)\b|\s*[^\s.\[]|$)|%ENV\b|\bprocess\.env\s*(?:[^\s.\[]|$)|` +
			`\bos\.Environ\(|\benv::vars(?:_os)?\(|\bSystem\.getenv\(\)|\bin ENVIRON\b|\bENV\.(?:each|to_h|map)|` +
			`\b(?:export|declare) -[px]\s*(?:[|>)]|$)|(?:^\s*|[(;{]\s*)set\s*[|>]|[^.]\benviron\b[\[;]|-E environment\b|\$[({]\.VARIABLES\b`,
		Silent: true,
		Reader: Reader{Hint: dumpHint},
	}
}

const dumpHint = "Record only the variables that the build depends on, by name, instead of the whole environment."

// The programs and calls that write archives, which several variations reach.
const (
	pythonTar    = `\btarfile\.(?:open|TarFile)\b|\bmake_archive\(`
	pythonZip    = `\bZipFile\(|\bmake_archive\(|\bzipapp\.`
	cmakeArchive = `\bARCHIVE_CREATE\b|-E tar\b`
	goTar        = `\btar\.FileInfoHeader\(`
	goZip        = `\bzip\.FileInfoHeader\(`
)

// archiver is a command that stores file metadata in a format's headers.
func archiver(program, format, hint string) Command {
	return Command{Programs: list(program), Silent: true, Reader: Reader{Formats: list(format), Hint: hint}}
}

// binaryCpio writes cpio's default format. That is not unpacked, so its headers are plain bytes.
func binaryCpio(hint string) Command {
	return Command{Programs: list("cpio"), Args: ` -[a-zA-Z]*o| --create`, Reader: Reader{Unless: ` -\w*(?:c|H ?[^b ])| --format`, Weak: true, Hint: hint}}
}

// archiverCall is like [archiver] for a library call.
func archiverCall(language Language, pattern, format, hint string) Call {
	return Call{In: list(language), Pattern: pattern, Silent: true, Reader: Reader{Formats: list(format), Hint: hint}}
}

// unameCall matches a call of uname, unless one of the named fields, or an item
// at one of the indexes, is taken from it at once.
func unameCall(otherFields, otherIndexes string) Call {
	return Call{
		In: list(C, Go, Other, Perl, Python, Ruby, Rust), Pattern: `\b[uU]name\s*\(|(?:POSIX::|Etc\.)uname\b`,
		Reader: Reader{Unless: `name\(\)\)?(?:\.(?:` + otherFields + `|machine|sysname|system)\b|\[[04` + otherIndexes + `]\])`},
	}
}

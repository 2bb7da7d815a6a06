// Package diffing compares two files or trees and says what differs, at any
// depth of archives, compression and executable sections.
//
// Formats are known by content, no outside program is run, and nothing is
// unpacked under a name that an archive chose. Unequal bytes always give at
// least one [Difference]: what cannot be parsed, or lies past a limit, is
// compared as bytes and carries a note that says so.
//
// Checksums, sizes, offsets and build ids that merely follow from another
// difference are kept, marked with [Difference.Follows].
package diffing

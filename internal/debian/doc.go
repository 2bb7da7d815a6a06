// Package debian checks Debian source packages and verifies published binary ones.
//
// [Check] is a step before and after [check.Run]: it fetches and unpacks the source,
// finds or makes a system with its build dependencies, and names the command and the
// artifacts. [Verify] builds once, as a .buildinfo file says the package was
// built, and compares checksums. Unpacking and building are left to dpkg's own
// programs.
package debian

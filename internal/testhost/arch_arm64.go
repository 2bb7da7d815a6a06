package testhost

import seccomp "github.com/seccomp/libseccomp-golang"

// compatArch is that of 32-bit programs.
const compatArch = seccomp.ArchARM

// The upper half of a descriptor argument, which the kernel ignores and the filter
// sees. It is no part of an address, and no small or negative number.
#define MARK 0x5ca1ab1e

// The bits of the value of detour_path.
#define ERRORS_ONLY 1
#define FOLLOW_LINKS 2

#define MOST_MOUNTS 4

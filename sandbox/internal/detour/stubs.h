// The upper half of a descriptor argument, which the kernel ignores and the filter
// sees. It is no part of an address, and no small or negative number.
#define MARK 0x5ca1ab1e

// The bits of the value of detour_path.
#define ERRORS_ONLY 1
#define FOLLOW_LINKS 2
#define AS_IS 4
#define SEARCHED 8 // set by the stub itself

// A descriptor of one of the system's files is branded with this for its F_SETSIG,
// which a file without a lease never raises.
#define BRAND 63

#define MOST_MOUNTS 4

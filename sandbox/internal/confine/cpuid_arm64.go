package confine

// TrapsCPUID is false: there is no such instruction, and programs ask the kernel.
func TrapsCPUID() bool { return false }

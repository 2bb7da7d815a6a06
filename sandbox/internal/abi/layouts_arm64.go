package abi

// From asm-generic/stat.h, and 32-bit Arm's asm/stat.h.
var (
	nativeStat = StatLayout{
		Size: 128, device: Field{0, 8}, inode: Field{8, 8}, UID: Field{24, 4}, GID: Field{28, 4},
		Mode: Field{16, 4}, Links: Field{20, 4}, Bytes: Field{48, 8}, Blocks: Field{64, 8}, Chunk: Field{56, 4},
		Settable: []int{72, 88}, Fixed: []int{104}, secondsSize: 8,
	}
	compatStat64 = StatLayout{
		Size: 104, device: Field{0, 8}, inode: Field{96, 8}, UID: Field{24, 4}, GID: Field{28, 4},
		Mode: Field{16, 4}, Links: Field{20, 4}, Bytes: Field{48, 8}, Blocks: Field{64, 8}, Chunk: Field{56, 4}, shortInode: Field{12, 4},
		Settable: []int{72, 80}, Fixed: []int{88}, secondsSize: 4,
	}
)

package abi

// From asm/stat.h.
var (
	nativeStat = StatLayout{
		Size: 144, device: Field{0, 8}, inode: Field{8, 8}, UID: Field{28, 4}, GID: Field{32, 4},
		Mode: Field{24, 4}, Links: Field{16, 8}, Bytes: Field{48, 8}, Blocks: Field{64, 8}, Chunk: Field{56, 8},
		Settable: []int{72, 88}, Fixed: []int{104}, secondsSize: 8,
	}
	compatStat64 = StatLayout{
		Size: 96, device: Field{0, 8}, inode: Field{88, 8}, UID: Field{24, 4}, GID: Field{28, 4},
		Mode: Field{16, 4}, Links: Field{20, 4}, Bytes: Field{44, 8}, Blocks: Field{56, 8}, Chunk: Field{52, 4}, shortInode: Field{12, 4},
		Settable: []int{64, 72}, Fixed: []int{80}, secondsSize: 4,
	}
)

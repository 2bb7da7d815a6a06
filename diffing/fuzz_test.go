package diffing

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
)

// fuzzLimits keep each run short, and the limits themselves within reach.
var fuzzLimits = Options{MaxDifferences: 20, MaxDepth: 4, MaxMembers: 200, MaxExpanded: 4 << 20}

// fuzzPairs checks that any two contents give a sound result that can be
// written. The seeds are the cases whose names start with one of the prefixes.
func fuzzPairs(f *testing.F, prefixes ...string) {
	for _, test := range slices.Concat(toolCases(), formatCases(), elfCases()) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(test.name, prefix) }) {
			a, b := shellPair(f, test.script)
			f.Add(a, b)
		}
	}
	f.Fuzz(func(t *testing.T, a, b []byte) {
		result := Result{Files: []File{diff(t, a, b, fuzzLimits)}}
		if _, err := json.Marshal(result); err != nil {
			t.Fatal(err)
		}
		must(result.WriteText(io.Discard))
	})
}

func addSmallPair(f *testing.F, pack func(...item) []byte) {
	f.Add(pack(text("x", "one\n"), text("y-1", "two\n")), pack(text("y-2", "two\n"), text("x", "1\n")))
}

func FuzzTar(f *testing.F) {
	addSmallPair(f, makeTar)
	fuzzPairs(f, "pax", "sparse", "long GNU")
}

func FuzzZip(f *testing.F) {
	addSmallPair(f, makeZip)
	fuzzPairs(f, "zip64", "zip local", "zip after")
}

func FuzzAr(f *testing.F) {
	addSmallPair(f, makeAr)
	f.Add(makeAr(text("/", "long_name/\n"), text("/0", "x")), makeAr(text("#1/4 ", "namedata")))
	fuzzPairs(f, "ar")
}

func FuzzCpio(f *testing.F) {
	addSmallPair(f, makeCpio)
	fuzzPairs(f, "cpio")
}

func FuzzRPM(f *testing.F) { fuzzPairs(f, "rpm") }

func FuzzSquashfs(f *testing.F) {
	// Stored tables let the fuzzer reach the parser without passing a checksum.
	a, b := shellPair(f, makeTree+`seq 1200 >t/two-blocks; ln -sfn x t/link; mksquashfs t $s -quiet -no-progress -b 4096 -noI -noF -nopad`)
	f.Add(a, b)
	fuzzPairs(f)
}

func FuzzCompressed(f *testing.F) {
	fuzzPairs(f, "gzip header", "concatenated", "xz", "zstd", "bzip2", "lz", "zlib")
}

func FuzzELF(f *testing.F) {
	const header = `\xff Go buildinf:\x08\x02`
	a, b := shellPair(f, `{ printf '`+header+`'; head -c 16 /dev/zero; printf '\x03go%s\x00' $(pick 1 2); } >info
echo "const char s[] = \"on $(pick alder basalt-2)\", *p = s; int _start(void) { return *p; }" >x.c
gcc -g -gz -nostdlib -static -Wl,--build-id,-n x.c -o $s; objcopy --add-section .go.buildinfo=info $s`)
	f.Add(a, b)
	fuzzPairs(f, "longer string, 32")
}

func FuzzPE(f *testing.F) { fuzzPairs(f, "pe") }

func FuzzPyc(f *testing.F) { fuzzPairs(f, "pyc") }

func FuzzContent(f *testing.F) {
	f.Add([]byte("one\ntwo\nthree\nfour"), []byte("three\ntwo\n1\nfour\n"))
	f.Add([]byte("\x00\x05alder\x00first string\x00second one\x00\x01\x02"), []byte("\x00\x06basalt\x00second one\x00first string\x00\x01\x03"))
	fuzzPairs(f)
}

func FuzzClass(f *testing.F) { fuzzPairs(f, "class") }

func FuzzPDF(f *testing.F) { fuzzPairs(f, "pdf") }

func FuzzPNG(f *testing.F) { fuzzPairs(f, "png") }

func FuzzJPEG(f *testing.F) { fuzzPairs(f, "jpeg") }

func FuzzICC(f *testing.F) { fuzzPairs(f, "icc") }

func FuzzWasm(f *testing.F) { fuzzPairs(f, "wasm") }

func FuzzMachO(f *testing.F) { fuzzPairs(f, "macho") }

func FuzzGettext(f *testing.F) { fuzzPairs(f, "gettext") }

func FuzzSQLite(f *testing.F) { fuzzPairs(f, "sqlite") }

func FuzzRData(f *testing.F) { fuzzPairs(f, "rds", "rdb") }

func FuzzSphinx(f *testing.F) { fuzzPairs(f, "sphinx") }

func FuzzTrueType(f *testing.F) { fuzzPairs(f, "truetype") }

func FuzzExt4(f *testing.F) { fuzzPairs(f, "ext") }

func FuzzISO9660(f *testing.F) { fuzzPairs(f, "iso9660") }

func FuzzFAT(f *testing.F) { fuzzPairs(f, "fat12") }

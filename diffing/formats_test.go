package diffing

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
)

// written makes a file with Python, for a format whose tools are too large to ask
// for. t is a time, and host a name of five letters.
func written(program string) string {
	return `python3 - $(pick 'alder 1700000000' 'birch 1710000000') >$s <<'EOF'
import sys, time, zlib
from struct import pack
host, t = sys.argv[1].encode(), int(sys.argv[2])
` + program + "\nsys.stdout.buffer.write(out)\nEOF"
}

// kept takes a pair that testdata/make made.
func kept(ending string) string {
	folder, err := filepath.Abs("testdata")
	must(err)
	return fmt.Sprintf("cp '%s'/$s%s $s", folder, ending)
}

// image fills a folder with files that need several blocks, then packs it.
func image(pack string) string {
	return makeTree + `PATH=$PATH:/usr/sbin:/sbin; seq 5000 >t/a-rather-long-name.text; pick first other >>t/a-rather-long-name.text
find t -exec touch -d @1700000000 {} +; when=$(pick 1700000000 1710000000)
` + pack
}

func formatCases() []toolCase {
	const ext, long, hosts = `-q -F -U clear -E hash_seed=00000000-0000-0000-0000-000000000001 -b 1024 -N 16 -O ^has_journal $s 200 >/dev/null
printf '%s\n' 'mkdir sub' 'write t/sub/info sub/info' 'write t/a-rather-long-name.text a-rather-long-name.text' | E2FSPROGS_FAKE_TIME=1 debugfs -w $s &>/dev/null
E2FSPROGS_FAKE_TIME=1 debugfs -w -R "sif sub/info mtime @$when" $s 2>/dev/null`, "a-rather-long-name.text: text: first | other", "alder | birch"
	inExt := []string{"sub/" + hostChange, "sub/info: ext4 mtime: " + times, long}
	fat := func(bits, blocks int) string {
		return image(fmt.Sprintf(`touch -d @$when t/sub/info; mkfs.fat -C -F %d -s 1 -i $(pick 1 2) $s %d >/dev/null; mcopy -sm -i $s t/sub t/a-* ::`, bits, blocks))
	}
	inFAT := []string{"sub/" + hostChange, "sub/info: fat mtime: " + times, "sub/info: fat creation time: *", "sub/info: fat atime: *", long, ": fat uuid: 01000000 | 02000000"}
	return []toolCase{
		{"class", `echo "class X { static final long BUILT = $(pick 1700000000000L 1710000000000L); static final double D = 1; String f() { return \"$(pick alder basalt-2)\"; } }" >X.java
javac -J-Xshare:auto -J-XX:TieredStopAtLevel=1 X.java; mv X.class $s`, []string{"constants: text: alder | basalt-2", "field BUILT: text: long 1700000000000 | long 1710000000000"}},
		{"pdf of TeX", kept("-tex.pdf"), []string{"object * stream: text: (alder) Tj | (birch) Tj", "*: pdf CreationDate: " + times, "*: pdf ModDate: " + times}},
		{"png", kept(".png"), []string{": png tIME: " + times, ": png comment: " + hosts, ": png date:modify: " + times}},
		{"rds", kept(".rds"), []string{": binary: " + hosts, ": rds built: " + times}},
		{"rdb", kept(".rdb"), []string{"entry 1: rds POSIXct: " + times, "entry 2: binary: " + hosts}},
		{"gettext", `cat >x.po <<EOF
msgid ""
msgstr "PO-Revision-Date: $(pick '2023-11-14 22:13+0000' '2024-03-09 16:00+0900')\nContent-Type: text/plain; charset=UTF-8\n"
msgctxt "menu"
msgid "host"
msgstr "$(pick alder birch)"
EOF
msgfmt --endianness=big x.po -o $s`, []string{
			"messages: text: msgstr alder | msgstr birch", ": gettext PO-Revision-Date: 2023-11-14 22:13:00 | 2024-03-09 16:00:00", ": gettext PO-Revision-Date zone: +0000 | +0900",
		}},
		{"sqlite", `sqlite3 $s "pragma page_size=512; create table t(n int check (n in (n, 1)), built); create index i on t(built); create table k(a primary key) without rowid;
insert into t select value, -value from generate_series(1, 300); insert into t values (1.5, $(pick 1700000000 1710000000));
insert into k select 'key' || value from generate_series(1, 300); insert into k values (printf('z%.2000c', 'x') || char(10) || '$(pick alder birch)')"`, []string{
			"table t: text: rowid=301, n=1.5, built=1700000000 | rowid=301, n=1.5, built=1710000000", "table k: text: " + hosts,
		}},
		{"lz4", makeTree + `tar -c t | lz4 >$s`, []string{"t/sub/" + hostChange}},
		{"lz4, legacy", makeTree + `tar -c t | lz4 -l >$s`, []string{"t/sub/" + hostChange}},
		{"lz4 frames in a row", `{ echo one | lz4; pick two 2 | lz4; } >$s`, []string{": text: two | 2"}},
		{"lzip", makeTree + `tar -c t | lzip -0 >$s`, []string{"t/sub/" + hostChange}},
		{"lzma", makeTree + `tar -c t | xz -0 --format=lzma >$s`, []string{"t/sub/" + hostChange}},
		{"zlib with more after it", written(`out = zlib.compress(b'on %s\n' % host) + b'at %d\n' % t`), []string{": text: on alder | on birch", "(other bytes): text: at 17* | at 171*"}},
		{"cpio, binary", makeTree + `touch -d @$(pick 1700000000 1710000000) t/same; find t | sort | cpio -o -H bin --reproducible >$s`, []string{
			"t/same: cpio mtime: " + times, "t/sub/" + hostChange,
		}},
		{"zip after a script, with a comment", makeTree + `zip -qrX $s.zip t; echo note | zip -qz $s.zip; { echo '#!/bin/sh'; cat $s.zip; } >$s`, []string{"t/sub/" + hostChange}},
		{"ext4", image(`E2FSPROGS_FAKE_TIME=1 mke2fs -t ext4 ` + ext), inExt},
		{"ext2", image(`E2FSPROGS_FAKE_TIME=1 mke2fs -t ext2 ` + ext), inExt},
		{"iso9660", image(`xorriso -report_about FAILURE -outdev $s -padding 0 -map t / -alter_date_r b-c =1 / -- -alter_date_r c =1 / -- -alter_date m-c =$when /same -- \
-volume_date c =$when -volume_date m =1 2>/dev/null`), []string{
			long, "same: iso9660 recording time: " + times, "same: iso9660 mtime: " + times, "sub/" + hostChange, ": iso9660 header time: " + times,
		}},
		{"fat12", fat(12, 128), inFAT},
		{"fat16", fat(16, 2200), inFAT},
		{"fat32", fat(32, 34000), inFAT},
		{"sphinx", written(`out = b'# Sphinx inventory version 2\n# Project: x\n# Version: %s\n# zlib\n' % time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(t)).encode()
out += zlib.compress(b'index std:doc -1 index.html %s\n' % host)`), []string{"objects: text: *alder | *birch", ": sphinx Version: " + times}},
		{"wasm", written(`out = b'\0asm\1\0\0\0' + b'\1\4\1\x60\0\0' + b'\0\x10\5built%d' % t + b'\0\x0e\x08build_id' + host`), []string{
			"custom section built: text: 1700000000 | 1710000000",
		}},
		{"macho", written(`segment = pack('<II16s4Q4I', 0x19, 152, b'', 0, 0, 0, 0, 0, 0, 1, 0) + pack('<16s16s2Q8I', b'__cstring', b'__TEXT', 0, 6, 232, *[0] * 7)
thin = pack('<8I', 0xfeedfacf, 0x1000007, 3, 2, 3, 200, 0, 0) + segment + pack('<II16s6I', 0x1b, 24, host, 2, 24, 238, 1, 254, 8)
thin += host + b'\0' + pack('<IBBHQ', 1, 0x66, 0, 1, t) + b'\0/a/x.o\0'
out = pack('>7I', 0xcafebabe, 1, 0x1000007, 3, 28, len(thin), 0) + thin`), []string{"amd64 > __TEXT,__cstring: binary: " + hosts, "amd64 > object x.o: macho mtime: " + times}},
		{"truetype", written(`head = pack('>4I2H2q18x', 0x10000, 0, t, 0x5f0f3cf5, 0, 1000, 0, t + 2082844800)
out = pack('>I4H4s3I4s3I', 0x10000, 2, 0, 0, 0, b'head', t, 44, 54, b'name', 0, 100, 5) + head + bytes(2) + host`), []string{"head: truetype modified: " + times, "name: text: " + hosts}},
		{"jpeg", written(`exif = b'Exif\0\0' + time.strftime('%Y:%m:%d %H:%M:%S', time.gmtime(t)).encode()
out = b'\xff\xd8\xff\xe1' + pack('>H', len(exif) + 2) + exif + b'\xff\xfe\0\7' + host + b'\xff\xda\0\2\xff\xd9'`), []string{"APP1: jpeg Exif time: " + times, "comment: text: " + hosts}},
		{"icc", written(`out = pack('>I20x6H4s44x16s32x', 132, *time.gmtime(t)[:6], b'acsp', host)`), []string{": icc header time: " + times}},
		// The payload of format 6, as rpm's lib/cpio.c writes it. Of two hard links, the last has the content.
		{"rpm 6", written(`def header(tags):
    index = data = b''
    for tag, kind, values in tags:
        index += pack('>4I', tag, kind, len(data), len(values))
        data += b''.join(v + b'\0' if kind == 8 else v.to_bytes(1 << kind - 2, 'big') for v in values)
    return b'\x8e\xad\xe8\1' + pack('>3I', 0, len(tags), len(data)) + index + data
out = b'\xed\xab\xee\xdb\4'.ljust(96, b'\0') + header([]) + header([(5008, 5, [4096, 5, 5]), (1034, 4, [1, 1, t]), (1096, 4, [1, 2, 2]),
    (1116, 4, [0, 0, 0]), (1030, 3, [0o40755, 0o100644, 0o100644]), (1117, 8, [b'dir', b'link', b'info']), (1118, 8, [b'/etc/'])])
out += zlib.compress(b''.join(b'07070X%08x\0\0' % i for i in range(3)) + host + bytes(3) + b'070701' + b'0' * 88 + b'%08x%08xTRAILER!!!' % (11, 0) + bytes(4))`), []string{
			"./etc/info: text: " + hosts, "./etc/info: rpm mtime: " + times,
		}},
	}
}

// Each pair is then damaged in many ways, which must give a sound result too.
func TestFormatsNameTheirFields(t *testing.T) {
	for _, test := range formatCases() {
		t.Run(test.name, func(t *testing.T) {
			a, b := shellPair(t, test.script)
			wantCauses(t, diff(t, a, b, Options{}), test.want...)
			random := rand.New(rand.NewPCG(1, 2))
			for i := 0; i < 200 && i*len(b) < 4<<20; i++ {
				damaged := slices.Clone(b[:len(b)-random.IntN(len(b))*random.IntN(2)])
				for range 1 + random.IntN(4) {
					damaged[random.IntN(1+random.IntN(len(damaged)))] = []byte{0, 1, 0x7f, 0xff}[random.IntN(4)]
				}
				diff(t, a, damaged, fuzzLimits)
			}
		})
	}
}

func TestTimesHideNothingInAnImage(t *testing.T) {
	const iso = `SOURCE_DATE_EPOCH=$when xorriso -as mkisofs -quiet -R -J -o $s t 2>/dev/null; `
	const cut = `; [ $s = b ] || truncate -s $(($(stat -c %s $s) / 2)) $s`
	for script, want := range map[string]string{
		iso + `[ $s = b ] || LC_ALL=C sed -i 's/s\x00a\x00m\x00e/e\x00v\x00i\x00l/' $s`: "(Joliet)/evil: *",
		iso + `pick hidden other | dd of=$s bs=1 seek=300000 conv=notrunc status=none`:  "(other bytes): *hidden*",
		iso + "true" + cut: ": iso9660 length: cut to *",
		`mke2fs -qF -O ^has_journal $s 200 >/dev/null` + cut: ": ext4 length: cut to 102400 of 204800 bytes | ",
		`mkfs.fat -C $s 128 >/dev/null` + cut:                ": fat length: cut to 65536 of 131072 bytes | ",
	} {
		a, b := shellPair(t, image(script))
		if got := causes(diff(t, a, b, Options{})); !slices.ContainsFunc(got, func(line string) bool { return matches(line, want) }) {
			t.Errorf("want %s among %.200q", want, got)
		}
	}
}

func TestPDFMetadataIsInFields(t *testing.T) {
	a, b := shellPair(t, kept("-gs.pdf"))
	var fields []string
	for _, d := range diff(t, a, b, Options{}).Differences {
		if !d.Follows && !bytes.Contains(d.First.Data, []byte("alder")) {
			fields = append(fields, string(d.Field))
		}
	}
	if slices.Sort(fields); fmt.Sprint(fields) != "[CreationDate ModDate xmp:CreateDate xmp:ModifyDate]" {
		t.Errorf("beside the author, %q differ", fields)
	}
}

// Reading a terabyte of zeros would take minutes.
func TestHolesAreSkipped(t *testing.T) {
	folder := shell(t, `for s in a b; do truncate -s 500G $s; echo "built on $s" >>$s; truncate -s 1T $s; done; cp --sparse=always a same`)
	result, err := Compare(t.Context(), folder+"/a", folder+"/b", Options{})
	must(err)
	if wantCauses(t, result.Files[0], `: binary: built on a\n | built on b\n`); result.Files[0].Differences[0].First.Offset != 500<<30+9 {
		t.Errorf("the offset is %d", result.Files[0].Differences[0].First.Offset)
	}
	if result, err = Compare(t.Context(), folder+"/a", folder+"/same", Options{}); err != nil || !result.Equal() {
		t.Errorf("a copy differs: %v", err)
	}
}

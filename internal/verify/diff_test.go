package verify

import (
	"os/exec"
	"testing"
)

// makePairs writes an archive at two times. Each case's own code then sets a to the first, altered.
const makePairs = `import gzip, io, subprocess, sys, tarfile, zipfile, zlib
def tar(t, mode=0o755, dirmode=0o755, uid=0):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode='w') as w:
        d, f = tarfile.TarInfo('d'), tarfile.TarInfo('d/f')
        d.type, d.mode, d.mtime, f.mode, f.uid, f.mtime, f.size = tarfile.DIRTYPE, dirmode, t, mode, uid, t + .5, 4
        w.addfile(d), w.addfile(f, io.BytesIO(b'text'))
    return out.getvalue()
def zip(t, hidden=False, extra=b''):
    out = io.BytesIO()
    with zipfile.ZipFile(out, 'w') as w:
        for name in ['a.js', 'z.js', 'b.js'] if hidden else ['a.js', 'b.js']:
            i = zipfile.ZipInfo(name, (2000 + t, 1, 1, 0, 0, 0)); i.extra = extra
            w.writestr(i, 'text')
        if hidden: del w.filelist[1]
    return out.getvalue()
def ar(t, pad=b'\n', first=b''): return b'!<arch>\n' + first + b'%-16s%-12d0     0     644     1         \x60\nx' % (b'x/', t) + pad
def table(name, text): return b'%-48s%-10d\x60\n' % (name, len(text)) + text
def cpio(t, pad=bytes(3)):
    head = lambda size, name: b'070701' + b'%08x' * 13 % (0, 0o100644, 0, 0, 1, t, size, 0, 0, 0, 0, len(name), 0) + name
    return head(1, b'x\0') + b'x' + pad + head(0, b'TRAILER!!!\0') + bytes(3)
def run(command, data=b''): return subprocess.run(command, shell=True, input=data, stdout=subprocess.PIPE, check=True).stdout
def fat(t): return run('PATH=$PATH:/usr/sbin:/sbin; echo text >a-long.name; touch -d 200%d-01-01 a-long.name; mkfs.fat -C -i %d %d.fat 128 >&2; mcopy -m -i %d.fat a-long.name ::; cat %d.fat; rm %d.fat' % ((t,) * 6))
def put(data, at, text): return data[:at] + text + data[at + len(text):]
skipped = b'\x50\x2a\x4d\x18\x06\0\0\0hidden'
for name, pair in [arg.split('=', 1) for arg in sys.argv[1:]]:
    for side, data in enumerate(eval(pair)): open('%s.%d' % (name, side), 'wb').write(data)
`

func TestOnlyPackagingIsTheSameContent(t *testing.T) {
	const same, other = true, false
	cases := []struct {
		name, pair string
		want       bool
	}{
		{"tar", "tar(1, mode=0o775, uid=5), gzip.compress(tar(2))", same},
		{"setgid folder", "tar(1, dirmode=0o2755), tar(2)", same},
		{"setgid folder and file", "tar(1, dirmode=0o2755, mode=0o2755), tar(2)", other},
		{"setuid", "tar(1, mode=0o4755), tar(2)", other},
		{"setuid to another", "tar(1, mode=0o4755), tar(2, mode=0o4755, uid=5)", other},
		{"tar padding", "tar(1).replace(b'text' + bytes(6), b'texthidden'), tar(2)", other},
		{"tgz padding", "gzip.compress(tar(1).replace(b'text' + bytes(6), b'texthidden')), gzip.compress(tar(2))", other},
		{"overridden pax header", "tar(3)[:1536] + tar(1)[512:], tar(2)", other},
		{"zip", "zip(1), zip(2)", same},
		{"unlisted entry", "zip(1, hidden=True), zip(2)", other},
		{"local name", "zip(1).replace(b'a.js', b'b.js', 1), zip(2)", other},
		{"local size", `put(zip(1), 22, b'\2'), zip(2)`, other},
		{"zip padding", `zip(1, extra=b'\0\0\6\0hidden'), zip(2)`, other},
		{"ar", "ar(1), ar(2)", same},
		{"ar padding", "ar(1, b'!'), ar(2)", other},
		{"unused long name", "ar(1, first=table(b'//', b'hidden')), ar(2)", other},
		{"symbol index", "ar(1, first=table(b'/', b'this')), ar(2, first=table(b'/', b'that'))", other},
		{"cpio", "cpio(1), cpio(2)", same},
		{"cpio padding", "cpio(1, b'hid'), cpio(2)", other},
		{"compressors", "run('lzip -0', tar(1)), run('lz4', tar(2))", same},
		{"more compressors", "run('zstd', tar(1)), run('lz4 -l', tar(2))", same},
		{"zstd frame", "run('zstd', tar(1)) + skipped, tar(2)", other},
		{"lz4 frame", "run('lz4', tar(1)) + skipped, tar(2)", other},
		{"after lzip", "run('lzip -0', tar(1)) + b'hidden', tar(2)", other},
		{"after zlib", "zlib.compress(b'te') + b'xt', zlib.compress(b'text')", other},
		{"second gzip header", `gzip.compress(tar(1)) + b'\x1f\x8b\x08\x10' + bytes(6) + b'hidden\0\3' + bytes(9), tar(2)`, other},
		{"fat", "fat(1), fat(2)", same},
		{"free cluster", "put(fat(1), 100000, b'hidden'), fat(2)", other},
		{"fat slack", `fat(1).replace(b'text\n' + bytes(6), b'text\nhidden'), fat(2)`, other},
		{"cut fat", "fat(1)[:65536], fat(2)", other},
	}
	command := exec.Command("python3", "-c", makePairs)
	command.Dir = t.TempDir()
	for _, test := range cases {
		command.Args = append(command.Args, test.name+"="+test.pair)
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, test := range cases {
		file := command.Dir + "/" + test.name
		if diff, err := Compare(t.Context(), file+".0", file+".1", command.Dir); err != nil || diff.isRepackaged() != test.want {
			t.Errorf("%s: the same content is %t (%v), with %+v", test.name, !test.want, err, diff)
		}
	}
}

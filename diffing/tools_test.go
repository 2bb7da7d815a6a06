package diffing

import "testing"

// toolCase makes a pair of files with real tools; see shellPair.
type toolCase struct {
	name, script string
	want         []string
}

const (
	makeTree = `mkdir -p t/sub; echo same >t/same; printf 'v=1\nhost=%s\n' $(pick alder basalt-2) >t/sub/info; find t -exec touch -h -d @1700000000 {} +
`
	hostChange = "info: text: host=alder | host=basalt-2"
	times      = "2023-11-14 22:13:20 | 2024-03-09 16:00:00"
	makeRPM    = `cat >x.spec <<EOF
Name: x
Version: 1
Release: 1
Summary: x
License: MIT
BuildArch: noarch
%description
x
%install
echo host=$(pick alder basalt-2) >%{buildroot}/info; touch -d @1700000000 %{buildroot}/info
%files
/info
EOF
SOURCE_DATE_EPOCH=$(pick 1700000000 1710000000) rpmbuild -bb --quiet -D "_topdir $PWD/$s.top" -D "_tmppath $PWD" -D "_buildhost $(pick one two)" \
	-D 'use_source_date_epoch_as_buildtime 1' -D '__os_install_post %{nil}' x.spec; cp $s.top/RPMS/*/*.rpm $s`
	makePE = `echo "const char host[] = \"built on $(pick alder birch)\"; int start(void) { return 0; }" >x.c; gcc -c -fno-ident -fno-asynchronous-unwind-tables x.c
objcopy -O pe-x86-64 x.o x.obj
SOURCE_DATE_EPOCH=$(pick 1700000000 1710000000) ld -m i386pep --insert-timestamp --build-id -s -e start x.obj -o $s
printf "$(pick '\x00\xf1\x53\x65' '\x80\x87\xec\x65')" | dd of=$s bs=1 seek=136 conv=notrunc status=none`
)

func squashfsWith(compressor string) string {
	return makeTree + `seq 100000 >t/large; truncate -s 1M t/large; echo $(pick first other) >>t/large; ln -sfn $(pick here there) t/link
mksquashfs t $s -quiet -no-progress -comp ` + compressor + ` -all-time 1700000000 -mkfs-time $(pick 1700000000 1710000000)`
}

func toolCases() []toolCase {
	squashed := []string{
		"large: text: *first | *other", "link: squashfs link target: here | there", "sub/" + hostChange, ": squashfs header time: " + times,
	}
	return []toolCase{
		{"ustar", makeTree + `tar --format=ustar -cf $s t`, []string{"t/sub/" + hostChange}},
		{"v7 tar", makeTree + `tar --format=v7 -cf $s t`, []string{"t/sub/" + hostChange}},
		{"tar fields", `mkdir -p t; touch t/x t/y; ln -sfn $(pick x y) t/z
tar --sort=name --owner=$(pick ann:1 bob:2) --group=g:5 --mode=$(pick g-w g+w) --mtime=@$(pick 1700000000 1710000000) -cf $s t`, []string{
			"t/: tar mtime x4: " + times, "t/: tar owner x4: 1:5 (ann:g) | 2:5 (bob:g)", "t/: tar mode x4: 0755 | 0775", "t/z: tar link target: x | y",
		}},
		{"pax times", `touch -d @1700000000 x; tar --format=pax --pax-option=delete=ctime,atime:=$(pick 1700000000 1710000000) -cf $s x`, []string{"x: tar atime: " + times}},
		{"sparse tar", `rm -f x; truncate -s 1M x; echo $(pick first other) >>x; tar -S --mtime=@0 -cf $s x`, []string{"x: binary: first\\n | other\\n"}},
		{"long GNU name", `n=$(printf 'n%.0s' {1..150}); pick 1 2 >$n; tar --format=gnu --mtime=@0 -cf $s $n`, []string{"nnnn*: text: 1 | 2"}},
		{"gzip", makeTree + `tar -c t | gzip -n >$s`, []string{"t/sub/" + hostChange}},
		{"xz", makeTree + `tar -c t | xz --x86 --lzma2=preset=0 >$s`, []string{"t/sub/" + hostChange}},
		{"zstd", makeTree + `tar -c t | zstd >$s`, []string{"t/sub/" + hostChange}},
		{"bzip2", makeTree + `tar -c t | bzip2 >$s`, []string{"t/sub/" + hostChange}},
		{"gzip header", `n=$(pick x y); seq 9 >$n; touch -d @$(pick 1700000000 1710000000) $n; gzip -c $n >$s`, []string{
			": gzip header time: " + times, ": gzip name: x | y",
		}},
		{"gzip level", `seq 9999 | gzip -n $(pick -1 -9) >$s`, []string{": gzip compression: gzip, fastest | gzip, best"}},
		{"unrecorded level", `seq 99999 | gzip $(pick -2 -7) >$s`, []string{": gzip compression: * bytes | * bytes"}},
		{"xz threads", `seq 9999 | xz -0 $(pick -T1 -T2) >$s`, []string{": xz compression: xz, check 4, dictionary 256 KiB | *threaded*"}},
		{"another compressor", `seq 9999 | $(pick gzip zstd) >$s`, []string{": gzip compression: gzip, default | zstd, checksum true"}},
		{"one side compressed", `seq 9999 | $(pick cat gzip) >$s`, []string{": gzip compression: none | gzip, default"}},
		{"concatenated gzip", `{ echo one | gzip; pick two 2 | gzip; } >$s`, []string{": text: two | 2"}},
		{"zip", makeTree + `zip -qrX $s.zip t; mv $s.zip $s`, []string{"t/sub/" + hostChange}},
		{"zip64", makeTree + `zip -qrX -fz $s.zip t; mv $s.zip $s`, []string{"t/sub/" + hostChange}},
		{"zip after a script", makeTree + `zip -qrX $s.zip t; { echo "#!/bin/$(pick sh bash)"; cat $s.zip; } >$s`, []string{
			"t/sub/" + hostChange, "(other bytes): text: #!/bin/sh | #!/bin/bash",
		}},
		{"zip zone", `touch -d @1700000000 x; TZ=$(pick UTC0 EAST-9) zip -qX $s.zip x; mv $s.zip $s`, []string{
			"x: zip mtime: 2023-11-14 22:13:20 | 2023-11-15 07:13:20",
		}},
		{"zip local atime", `touch -d @1700000000 x; touch -a -d @$(pick 1700000000 1710000000) x; zip -q $s.zip x; mv $s.zip $s`, []string{"x: zip atime: " + times}},
		{"zip order", `touch -d @1700000000 x y z; zip -qX $s.zip x $(pick 'y z' 'z y'); mv $s.zip $s`, []string{`: zip member order reordered x2: y\nz | z\ny`}},
		{"zip level", `seq 9999 >x; touch -d @1700000000 x; zip -qX $(pick -0 -9) $s.zip x; mv $s.zip $s`, []string{"x: zip compression*: stored | deflate, maximum"}},
		{"ar", `echo "const char $(pick v longer_name)[] = \"on $(pick alder birch)\";" >a_rather_long_member.c; gcc -c a_*.c; ar rcsD $s a_*.o`, []string{
			"a_rather_long_member.o > .rodata: binary: on alder | on birch", "a_rather_long_member.o > .strtab: binary: *longer_name",
		}},
		{"deb", makeTree + `mkdir -p t/DEBIAN; printf 'Package: x\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\n' >t/DEBIAN/control
(cd t; md5sum same sub/info >DEBIAN/md5sums); SOURCE_DATE_EPOCH=1700000000 dpkg-deb -Zxz -z1 -b t $s`, []string{"data.tar.xz > ./sub/" + hostChange}},
		{"cpio", makeTree + `find t | sort | cpio -o -H newc --reproducible >$s`, []string{"t/sub/" + hostChange}},
		{"cpio odc", makeTree + `find t | sort | cpio -o -H odc --reproducible | gzip >$s`, []string{"t/sub/" + hostChange}},
		{"cpio, then another", makeTree + `{ echo t/same | cpio -o -H newc --reproducible; echo t/sub/info | cpio -o -H newc --reproducible | gzip; } >$s`, []string{
			"(other bytes) > t/sub/" + hostChange,
		}},
		{"rpm", makeRPM, []string{"payload > ./" + hostChange, ": rpm header time: " + times, ": rpm build host: one | two"}},
		{"squashfs gzip", squashfsWith("gzip"), squashed},
		{"squashfs xz", squashfsWith("xz"), squashed},
		{"squashfs zstd", squashfsWith("zstd"), squashed},
		{"squashfs lz4", squashfsWith("lz4"), squashed},
		{"squashfs lzo", squashfsWith("lzo"), squashed},
		{"squashfs lzma", squashfsWith("lzma"), squashed},
		{"initramfs with a large second archive", `echo code >early; truncate -s 17M large; pick alder basalt >host; touch -d @0 early
{ echo early | cpio --quiet --reproducible -o -H newc; tar --mtime=@0 -c large host; } >$s`, []string{"(other bytes) > host: text: alder | basalt"}},
		{"pe", makePE, []string{"*: binary: built on alder | built on birch", ": pe header time: " + times}},
		{"pyc", `echo "HOST = 'on $(pick alder basalt-2)'" >x.py; touch -d @$(pick 1700000000 1710000000) x.py
python3 -m py_compile x.py; mv __pycache__/x.*.pyc $s`, []string{": binary: *on alder* | *on basalt-2*", ": pyc mtime: " + times}},
	}
}

func TestFilesFromRealTools(t *testing.T) {
	for _, test := range toolCases() {
		t.Run(test.name, func(t *testing.T) {
			a, b := shellPair(t, test.script)
			file := diff(t, a, b, Options{})
			wantCauses(t, file, test.want...)
		})
	}
}

func TestLargeZstdWindowNamesItsLimit(t *testing.T) {
	a, b := shellPair(t, `pick alder basalt | zstd --long=29 >$s`)
	if note := diff(t, a, b, Options{}).Differences[0].Note; !matches(note, "*limit of 256 MiB") {
		t.Errorf("the note is %q", note)
	}
}

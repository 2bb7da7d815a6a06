package diffing

import (
	"slices"
	"testing"
)

// program has tables of pointers, and code that refers to strings after the first.
const program = `cat >x.c <<'EOF'
#include <stdio.h>
const char *names[] = {FIRST, "alpha", "beta", "gamma", "delta"};
int cpus = CPUS;
int main(int n, char **v) {
	puts(FIRST); puts("between the two"); puts(SECOND);
	switch (n) { case 1: puts("one"); break; case 2: puts("two"); break; case 3: puts("three"); break; case 4: return 9; case 5: return 7; }
	return printf("%s %d\n", names[n], cpus);
}
EOF
cc() { gcc -O1 -Wl,--build-id -DFIRST="\"$1\"" -DSECOND="\"$2\"" -DCPUS=$3 "${@:4}" x.c -o $s; }
`

func elfCases() []toolCase {
	const longer = `"$(pick 'on alder' 'on basalt.example.org, a longer name')" `
	const change = ".rodata: binary: on alder | on basalt.example.org, a longer name"
	return []toolCase{
		{"longer string", program + `cc ` + longer + `x 1 -g`, []string{change}},
		{"longer string, fixed addresses", program + `cc ` + longer + `x 1 -no-pie`, []string{change}},
		{"longer string, 32 bits", program + `cc ` + longer + `x 1 -m32`, []string{change}},
		{"longer string, static", program + `cc ` + longer + `x 1 -static`, []string{change}},
		{"random section names", `echo 'int f(void) { return 1; }' | gcc -flto -frandom-seed=$s -c -xc - -o $s; objcopy -j '.gnu.lto_.decls*' $s`, []string{
			".gnu.lto_.decls.*: elf name: * | *", ".shstrtab: binary: .gnu.lto_.decls.* | .gnu.lto_.decls.*",
		}},
		{"two strings", program + `cc ` + longer + `"at $(pick 10:00 23:59)" 1`, []string{change, ".rodata: binary: at 10:00 | at 23:59"}},
		{"a number beside a string that grew as much", program + `cc "on $(pick alder basalt)" x $(pick 1 2)`, []string{
			".rodata: binary: on alder | on basalt", `.data: binary: \x01 | \x02`,
		}},
		{"a process id beside a string that grew", program + `echo "const int pid = $(pick 70001 70290);" >>x.c; cc ` + longer + `x 1 -static`, []string{
			change, ".rodata: binary: * | *",
		}},
		{"compressed debug sections", program + `cc x y 1 -g -gz -fdebug-prefix-map=$PWD=/build/$(pick 1st second/nested)`, []string{
			".debug_*: binary: /build/1st | /build/second/nested",
		}},
		{"build id alone", program + `cc x y 1 -Wl,--build-id=0x$(pick 01020304 05060708)`, []string{".note.gnu.build-id: elf build id: 01020304 | 05060708"}},
		{"debug link", program + `cc ` + longer + `x 1 -g; objcopy --only-keep-debug $s x.debug; objcopy -S --add-gnu-debuglink=x.debug $s`, []string{change}},
		{"appended data", program + `cc x y 1; echo "signed by $(pick ann bob)" >>$s`, []string{"(other bytes): text: signed by ann | signed by bob"}},
		{"added section", program + `cc x y 1; [ $s = a ] || objcopy --add-section .extra=x.c $s`, []string{
			".extra: only-second:  | .extra", ".shstrtab: binary: * | .extra",
		}},
		{"a symbol's binding beside a string", program + `echo "$(pick '' '__attribute__((weak))') int spare = 1;" >>x.c; cc ` + longer + `x 1`, []string{
			change, ".symtab: elf symbol: spare: STB_GLOBAL * | spare: STB_WEAK *",
		}},
		{"a symbol's value beside a string", program + `cc ` + longer + `x 1 -m32 -Wl,--defsym=stamp=$(pick 1700000000 1710000000)`, []string{
			change, ".symtab: elf symbol: stamp: *, value 1700000000 | stamp: *, value 1710000000",
		}},
		{"another callee beside a string", program + `echo "void one(), two(); void both() { one(); two(); $(pick one two)(); }" >>x.c; cc "on $(pick alder basalt)" x 1 -c`, []string{
			".rodata.str1.1: binary: on alder | on basalt", ".rela.text: elf relocation: .text+*: one-4 | .text+*: two-4",
		}},
		{"another pointer beside a string", program + `echo "void *both[] = {$(pick 'puts, printf' 'printf, printf')};" >>x.c; cc ` + longer + `x 1`, []string{
			change, ".rela.dyn: elf relocation: .data+*: puts+0 | .data+*: printf+0",
		}},
		{"the end of a string that grew", `echo "char s[] = \"on $(pick alder basalt)\"; char *end = s + sizeof s;" | gcc -fPIC -c -xc - -o $s`, []string{
			".data: binary: on alder | on basalt",
		}},
		{"size of zeros", `echo "char pool[$(pick 4096 8192)]; int main(void) { return pool[0]; }" | gcc -xc - -o $s`, []string{".bss: elf size: * | *"}},
	}
}

func TestELF(t *testing.T) {
	for _, test := range elfCases() {
		t.Run(test.name, func(t *testing.T) {
			a, b := shellPair(t, test.script)
			wantCauses(t, diff(t, a, b, Options{}), test.want...)
		})
	}
}

func TestGoProgram(t *testing.T) {
	a, b := shellPair(t, `printf 'module x\n' >go.mod
printf 'package main\nimport "fmt"\nvar who string\nfunc main() { fmt.Println(who) }\n' >x.go
go build -buildvcs=false -ldflags "-X main.who=$(pick ann@laptop integration@runner-4711.example.org)" -o $s`)
	file := diff(t, a, b, Options{})
	wantCauses(t, file,
		".rodata: binary: path*who=ann@laptop* | path*who=integration@*",
		".rodata: binary: ann@laptop | integration@runner-4711.example.org",
		`.go.buildinfo: text: build	-ldflags="-X main.who=ann@laptop" | *runner-4711.example.org"`)
	if !slices.ContainsFunc(file.Differences, func(d Difference) bool { return d.Field == FieldBuildID && d.Follows }) {
		t.Error("no build id follows")
	}
}

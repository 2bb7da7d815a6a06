package sandbox_test

import (
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestEverywhereTheCPUModelAgrees(t *testing.T) {
	policy, native := sandbox.Policy{CPUModel: "Slate S7"}, "corei7"
	if sandbox.Probe().CPUID {
		native = "westmere"
		expectAnswer(t, policy, "", "model", "Slate S7 1 0 0")
	}
	expect(t, policy, `grep 'model name' /proc/cpuinfo | uniq | cut -d: -f2 | xargs; grep -c avx /proc/cpuinfo || :
		echo | cc -march=native -dM -E - | grep -E 'AVX|SSE4_2__' | cut -d' ' -f2; cc -march=native -Q --help=target | awk '$1 == "-march=" { print $2 }'
		/bin/echo -march=native; perl -e '$SIG{SEGV} = sub { print "caught\n" }; kill SEGV => $$; sleep 0'; perl -e 'unpack "p", "12345678"' || echo $?`+" 2>/dev/null",
		strings.Join([]string{"Slate S7", "0", "__SSE4_2__", native, "-march=native", "caught", "Segmentation fault", "139"}, "\n"))
}

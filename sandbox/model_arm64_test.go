package sandbox_test

import (
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestEverywhereTheCPUModelAgrees(t *testing.T) {
	policy := sandbox.Policy{CPUModel: "Slate S7"}
	expectAnswer(t, policy, "", "model", "1 0 0")
	expect(t, policy, `grep -E 'model name|Features' /proc/cpuinfo | sort -u | cut -d: -f2 | xargs
		for option in -march -mcpu; do echo | cc $option=native -dM -E - | grep -E 'ARM_NEON |ATOMICS|CRC32|CRYPTO' | cut -d' ' -f2; done
		cc -mcpu=native -Q --help=target | awk '$1 == "-mcpu=" { print $2 }' | cut -d+ -f1`,
		"fp asimd Slate S7\n__ARM_NEON\n__ARM_NEON\ncortex-a35")
}

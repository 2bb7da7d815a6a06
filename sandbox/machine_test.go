package sandbox_test

import (
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestEverywhereResourcesAgree(t *testing.T) {
	policy := sandbox.Policy{Resources: everything().Resources, TimeStart: future}
	expectAnswer(t, policy, "", "resources", "3072 180000 75 3072 7 9 901 1001")
	expect(t, policy, `head -1 /proc/meminfo | xargs; cut -d' ' -f1 /proc/uptime /proc/loadavg; date -d @$(sed -n 's/^btime //p' /proc/stat) +%FT%H`,
		"MemTotal: 3145728 kB\n180000.00\n0.75\n2036-07-06T10")
}

func TestEverywhereTheFileSystemAgrees(t *testing.T) {
	for _, counted := range []bool{false, true} {
		policy := sandbox.Policy{FileSystem: everything().FileSystem}
		policy.FileSystem.CountInodes = counted
		expectAnswer(t, policy, "mkdir -p d/sub; echo 12 >d/f", "disk", "3 16 8192 1 f2f52010 768")
		// What goes by inodes, devices, link counts and holes works as before.
		expect(t, policy, `mkdir -p a/b/c /tmp/t; echo x >a/f; ln a/f a/b/c/g; truncate -s 9M a/hole; cp -a a /tmp/t; cd /tmp/t; [ a/f -ef a/b/c/g ]
			find . -xdev -type f | wc -l; du -sk a | cut -f1; perl -MCwd -le 'chdir "a/b"; print Cwd::_perl_getcwd()'; df -k --output=avail . | tail -1; stat -fc %T /proc`,
			"3\n32\n/tmp/t/a/b\n805306368\nproc")
	}
}

func TestEverywhereInodesAreReversedOrCounted(t *testing.T) {
	const order = "ls -i | sort -n | awk '{ print $2 }' | xargs"
	dir, policy := t.TempDir(), sandbox.Policy{FileSystem: sandbox.FileSystem{BlockSize: 4096}}
	reversed, _ := shellIn(t, dir, sandbox.Policy{}, "touch a b c; "+order+" -n1 | tac | xargs")
	if got, _ := shellIn(t, dir, policy, order); got != reversed {
		t.Errorf("got %q, want %q", got, reversed)
	}
	// ext4 uses a removed file's inode again, and tmpfs does not.
	const script = "touch b a; stat -c %i a; rm a; touch c; mv b d; stat -c %i c d"
	policy.FileSystem.CountInodes = true
	here, _ := shellIn(t, t.TempDir(), policy, "cd .; "+script)
	expect(t, policy, "cd /dev/shm; "+script, here)
}

func TestEverywhereTheIdentityAgrees(t *testing.T) {
	for _, network := range []bool{false, true} {
		policy := sandbox.Policy{Identity: everything().Identity, Name: "basalt", Network: network}
		// The host need have no interface but loopback, and no machine id.
		expectAnswer(t, policy, "", "addresses | grep -vxE '127.0.0.1|203.0.113.9|2:5a:1:2:3:4' || :", "")
		expect(t, policy, `cat /proc/sys/kernel/random/boot_id; getent hosts basalt | cut -d' ' -f1
			cat /etc/machine-id /sys/class/net/*/address 2>/dev/null | grep -vE '^(0123456789abcdef|02:5a:01:02:03:04|[0:]*$)' || :`,
			"fedcba98-7654-4210-bedc-ba9876543210\n127.0.113.9")
	}
	if here := sandbox.Probe(); here.OwnLoopback && here.Addresses {
		expect(t, everything(), "hostname -I | xargs", "203.0.113.9")
	}
}

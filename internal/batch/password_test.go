package batch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/batch/job"
	"github.com/sandrepro/sandrepro/internal/batch/site"
	"github.com/sandrepro/sandrepro/internal/testhost"
	"github.com/sandrepro/sandrepro/report"
)

// The build prints, in a form that masking does not know, what its own environment, the
// password file and the processes that it descends from would tell it.
const prying = `command = ["sh", "pry.sh"]
vary = ["umask"]
`

const pry = `echo > out
{
	env; cat "$PASSWORD_FILE"
	read -r pid _ < /proc/self/stat
	while [ "$pid" -gt 0 ] && ! grep -qa -- -test. /proc/$pid/cmdline; do
		cat /proc/$pid/cmdline /proc/$pid/environ
		pid=$(sed -n 's/^PPid:\t//p' /proc/$pid/status)
	done
} 2>&1 | tr -c a-z- '\n' | tr a-z A-Z | grep 'HEDGE\|^WORKER$\|^PRY$'
`

func TestBuildsCannotReadThePassword(t *testing.T) {
	t.Parallel()
	postgres := startServer(t)
	passwords := filepath.Join(postgres.dir, "pgpass")
	must(t, os.WriteFile(passwords, []byte("*:*:*:*:"+password+"\n"), 0o600))
	host, docker := testhost.All()[0], testhost.All()[3]
	for _, c := range []struct {
		where      testhost.Host
		file, want string
	}{{host, passwords, "PRY"}, {docker, "", "WORKER"}} {
		where := postgres.newDatabase(t)
		b, source := open(t, where), t.TempDir()
		must(t, os.WriteFile(source+"/sandrepro.toml", []byte(prying), 0o644))
		must(t, os.WriteFile(source+"/pry.sh", []byte(pry), 0o644))
		add(t, b, job.Settings{Env: []string{"PASSWORD_FILE=" + c.file}}, job.Subject(source))
		// The worker has nothing but the database.
		must(t, os.RemoveAll(source))
		work := func(file string) (string, error) {
			worker := c.where.Command(os.Args[0], "worker", where)
			worker.Env = append(os.Environ(), "PGPASSWORD="+password, "PGPASSFILE="+file)
			output, err := worker.CombinedOutput()
			return string(output), err
		}
		if c.file == "" {
			if output, err := work(passwords); err == nil || !strings.Contains(output, "could read the database's password in "+passwords) {
				t.Errorf("%s: got %v: %s", c.where.Name, err, output)
			}
		}
		if output, err := work(c.file); err != nil {
			t.Fatalf("%s: %v: %s", c.where.Name, err, output)
		}
		must(t, b.latest(t.Context(), func(p site.Package) error {
			if log := string(p.Log); p.Report.Verdict != report.Reproducible || strings.Contains(log, "HEDGE") || !strings.Contains(log, c.want) {
				t.Errorf("%s: got %+v with the log\n%s", c.where.Name, p.Report.Error, log)
			}
			return nil
		}, `true`))
	}
}

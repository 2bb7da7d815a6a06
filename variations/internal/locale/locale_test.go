package locale

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/cache"
)

func TestChooseLocale(t *testing.T) {
	for installed, want := range map[string]string{
		"C.utf8 en_US.utf8 et_EE.utf8 tr_TR.utf8": "",
		"de_DE.utf8 fr_FR fr_CH.utf8":             "fr_CH.UTF-8",
		"fr_FR.iso88591 fy_NL.utf8 de_AT.utf8":    "de_AT.UTF-8",
	} {
		if got := chooseLocale(strings.Fields(installed), foreignLanguages[:]...); got != want {
			t.Errorf("%s: got %q, want %q", installed, got, want)
		}
	}
}

// A root with an archive that localedef made stands in for a workstation's.
func TestArchivedLocalesAreFoundAndStillLoadWhenUnpacked(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, localeFolder), 0o755); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("localedef", "--prefix", root, "-i", "en_GB", "-f", "UTF-8", "en_GB.UTF-8").CombinedOutput(); err != nil {
		t.Fatalf("localedef: %v: %s", err, output)
	}
	if found, err := Foreign(t.Context(), root, ""); found.Name != "en_GB.UTF-8" || err == nil {
		t.Errorf("found %+v, %v", found, err)
	}

	archive, unpacked := filepath.Join(root, localeArchive), t.TempDir()
	if err := unpackLocales(archive, readLocaleArchive(archive), unpacked); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("locale", "currency_symbol", "d_fmt")
	command.Env = []string{"LOCPATH=" + unpacked, "LC_ALL=en_GB.UTF-8"}
	if output, err := command.CombinedOutput(); err != nil || string(output) != "£\n%d/%m/%y\n" {
		t.Errorf("locale says %q, %v", output, err)
	}
}

func TestARootWithNoLocaleSaysSo(t *testing.T) {
	if found, err := Foreign(t.Context(), t.TempDir(), ""); found.Name != "" || err == nil || !strings.Contains(err.Error(), "generate") {
		t.Errorf("found %+v, %v", found, err)
	}
}

func TestTheCacheIsNeverInTheSource(t *testing.T) {
	source, temporary := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", filepath.Join(source, ".cache"))
	t.Setenv("TMPDIR", temporary)
	folder, err := cache.Folder(source)
	if entries, _ := os.ReadDir(source); err != nil || filepath.Dir(folder) != temporary || len(entries) > 0 {
		t.Errorf("got %s, %v, and the source holds %v", folder, err, entries)
	}
}

func FuzzLocaleArchive(f *testing.F) {
	header := "\x09\x01\x02\xde\x00\x00\x00\x00\x14\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00"
	slot := "\x00\x00\x00\x00\x20\x00\x00\x00\x30\x00\x00\x00"
	f.Add([]byte(header + slot + "fr_FR.utf8" + strings.Repeat("\x00", 140)))
	f.Add([]byte(header + slot + "../escaped" + strings.Repeat("\x00", 140)))
	f.Fuzz(func(t *testing.T, archive []byte) {
		for _, locale := range parseLocaleArchive(bytes.NewReader(archive)) {
			if !filepath.IsLocal(locale.name) {
				t.Errorf("%q would be unpacked outside its folder", locale.name)
			}
		}
	})
}

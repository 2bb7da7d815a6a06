package batch

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// access is what opens a PostgreSQL database. Builds run as the worker's own user, so it has to be kept from them.
type access struct {
	// name is fit to be shown.
	name          string
	url, password string
}

// processFields returns the fields of /proc/PID/stat, at the numbers that proc(5) gives them from 3 on.
func processFields(pid string) []string {
	text, _ := os.ReadFile("/proc/" + pid + "/stat")
	return append(make([]string, 3), strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))...)
}

// wipe takes the password out of what /proc shows of this process's command line and environment.
func (a access) wipe() error {
	const argumentsStart, environmentEnd = 48, 51
	fields := processFields("self")
	if a.password == "" || len(fields) <= environmentEnd {
		return nil
	}
	start, _ := strconv.ParseInt(fields[argumentsStart], 10, 64)
	end, _ := strconv.ParseInt(fields[environmentEnd], 10, 64)
	memory, err := os.OpenFile("/proc/self/mem", os.O_RDWR, 0)
	if err == nil {
		defer memory.Close()
		text := make([]byte, end-start)
		if _, err = memory.ReadAt(text, start); err == nil {
			for _, secret := range []string{a.url, "PGPASSWORD=" + a.password} {
				text = bytes.ReplaceAll(text, []byte(secret), bytes.Repeat([]byte("*"), len(secret)))
			}
			_, err = memory.WriteAt(text, start)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot hide the database's password from other processes: %w", err)
	}
	return nil
}

// files lists those from which PostgreSQL's clients take passwords and keys.
func (a access) files() []string {
	if a.url == "" {
		return nil
	}
	home, _ := os.UserHomeDir()
	paths := []string{
		filepath.Join(home, ".pgpass"), filepath.Join(home, ".pg_service.conf"), filepath.Join(home, ".postgresql/postgresql.key"),
		os.Getenv("PGPASSFILE"), os.Getenv("PGSERVICEFILE"), os.Getenv("PGSSLKEY"),
	}
	if address, err := url.Parse(a.url); err == nil {
		paths = append(paths, address.Query().Get("passfile"), address.Query().Get("servicefile"), address.Query().Get("sslkey"))
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

// exposure names a place where a build could read the password unless namespaces hide it, or returns "".
func (a access) exposure() string {
	if a.password == "" {
		return ""
	}
	for _, path := range a.files() {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(a.password)) {
			return path
		}
	}
	const parent = 4
	for fields := processFields("self"); len(fields) > parent; fields = processFields(fields[parent]) {
		line, _ := os.ReadFile("/proc/" + fields[parent] + "/cmdline")
		inURL := bytes.Contains(line, []byte(a.url)) && strings.Contains(a.url, url.QueryEscape(a.password))
		if inURL || bytes.Contains(line, []byte("PGPASSWORD="+a.password)) {
			return "the command line of process " + fields[parent]
		}
	}
	return ""
}

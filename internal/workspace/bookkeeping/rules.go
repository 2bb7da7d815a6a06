package bookkeeping

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
)

func rules() []rule {
	autoconf, cmake := []string{"config.status"}, []string{"CMakeCache.txt", "CMakeFiles"}
	meson, cargo := []string{"meson-private", "meson-info"}, []string{".fingerprint", "deps"}
	debian := []string{"debian/control", "debian/rules"}
	return []rule{
		{"autoconf", autoconf, "{config.status,config.status.lineno,config.log,config.cache,config.lt,config.nice,configure.lineno}", nil},
		{"autoconf", autoconf, "**/{[Mm]akefile,GNUmakefile,Makefile.*,*.mk,*.mak,[Mm]ake{defs,rules,conf,vars},atlocal,Doxyfile}", isConfigured},
		{"autoconf", autoconf, "**/atconfig", says("Configurable variable values for building test suites")},
		{"autoconf", []string{"autom4te.cache/requests"}, "autom4te.cache/*", nil},
		{"automake", autoconf, "**/{stamp-h,stamp-h[0-9]*,.dirstamp,.deps/*.{Po,Plo,Tpo}}", nil},
		{"automake", autoconf, "**/{*.trs,*.log}", isTestLog},
		{"gettext", []string{"POTFILES", "Makefile.in"}, "{Makefile,POTFILES}", nil},
		{"configure", []string{"configure", "Makefile"}, "{configure.log,config.log}", nil},
		{"libtool", autoconf, "**/{libtool,*-libtool}", says("Generated automatically by config.")},
		{"libtool", nil, "*.lo", says("a libtool object file")},
		{"libtool", nil, "*.la", says("\ninstalled=no\n")},
		{"libtool", []string{".libs"}, "*", says("temporary wrapper script for .libs/")},
		{"libtool", autoconf, "**/.libs/*.la", says("\ninstalled=no\n")},

		{"cmake", cmake, "{CMakeCache.txt,compile_commands.json,install_manifest*.txt,CPackConfig.cmake,CPackSourceConfig.cmake,DartConfiguration.tcl}", nil},
		{"cmake", cmake, "{.cmake/api,Testing/Temporary,_CPack_Packages}/**", nil},
		{"cmake", cmake, "**/CMakeFiles/**", isNoTargetObject},
		{"cmake", cmake, "**/{cmake_install.cmake,CTestTestfile.cmake}", says("# Install script for directory", "# CMake generated Testfile")},
		{"cmake", cmake, "**/{Makefile,*.ninja}", says("# CMAKE generated file")},
		{"meson", meson, "{meson-private,meson-info,meson-logs,meson-uninstalled}/**", nil},
		{"meson", meson, "{build.ninja,compile_commands.json,.gitignore,.hgignore,CACHEDIR.TAG,**/*.p/*.symbols}", nil},
		{"ninja", nil, "{.ninja_log,.ninja_deps}", says("# ninja log v", "# ninjadeps")},
		{"ninja", []string{".ninja_log"}, "{build.ninja,rules.ninja,toolchain.ninja,compile_commands.json}", nil},
		{"make", nil, "{*.d,*.dep,*.deps,.depend}", isDependencyList},
		{"kbuild", nil, ".*.cmd", says("cmd_")},

		{"cargo", []string{".rustc_info.json"}, "{.rustc_info.json,.rustdoc_fingerprint.json,.future-incompat-report.json}", nil},
		{"cargo", cargo, "{.cargo-*lock,.fingerprint/**,incremental/**,deps/*.{rlib,rmeta,o,dwo}}", nil},
		{"cargo", cargo, "build/*/{output,root-output,stderr,invoked.timestamp,build-script-*,build_script_*}", nil},
		{"cargo", cargo, "deps/lib*-????????????????.so", nil},
		{"cache", nil, "CACHEDIR.TAG", says("Signature: 8a477f597d28d172789f06886806bc55")},
		{"go", toolchain.GoCacheSigns(), "{README,trim.txt,testexpire.txt,[0-9a-f][0-9a-f],[0-9a-f][0-9a-f]/**}", nil},
		{"go", []string{"cache/download", "cache/lock"}, "cache/**", nil},
		{"ccache", []string{"CACHEDIR.TAG", "stats"}, "**", func(f file) bool { return len(path.Base(f.dir)) == 1 && f.dir != "." }},

		{"npm", []string{"package.json"}, "node_modules/{.package-lock.json,.yarn-integrity,.yarn-state.yml,.modules.yaml,.pnpm-workspace-state*.json,.cache/**,.vite/**,.vite-temp}", nil},
		{"npm", []string{"_cacache", "_logs"}, "{_cacache/**,_logs/**,_update-notifier-last-checked}", nil},
		{"node-gyp", []string{"binding.gyp", "build/config.gypi"}, "build/{Makefile,*.Makefile,*.mk,config.gypi,*/.deps/**}", nil},
		{"typescript", nil, "*.tsbuildinfo", says(`"fileNames"`, `"root":`, `"program"`)},
		{"maven", []string{"pom.xml"}, "target/{maven-status/**,maven-archiver/pom.properties,surefire-reports/**,failsafe-reports/**,surefire/**}", nil},
		{"gradle", []string{".gradle/buildOutputCleanup"}, "{.gradle/**,.kotlin/**,**/build/{tmp,test-results,reports/tests,reports/problems,kotlin}/**}", nil},

		{"python", []string{"__pycache__"}, "__pycache__/*.pyc", isToolCache},
		{"python", []string{"pyvenv.cfg", "bin/activate"}, "**", isToolEnvironment},
		{"python", nil, "{.coverage,.coverage.*}", says("SQLite format 3")},
		{"python", []string{".pytest_cache/CACHEDIR.TAG"}, ".pytest_cache/**", nil},
		{"python", []string{".mypy_cache/CACHEDIR.TAG"}, ".mypy_cache/**", nil},
		{"sphinx", []string{"environment.pickle"}, "{environment.pickle,**/*.doctree}", isSphinxCache},

		{"git", []string{".git/HEAD", ".git/objects"}, ".git/**", nil},
		{"debhelper", debian, "debian/{.debhelper/**,*.debhelper,*.debhelper.log,debhelper-build-stamp,*.substvars,substvars,files,autoreconf.*}", nil},
		{"quilt", []string{".pc/.version"}, ".pc/**", nil},
	}
}

// isConfigured tells whether config.status made the file from a template.
func isConfigured(f file) bool {
	_, list, _ := strings.Cut(f.text(path.Join(f.dir, "config.status")), "\nconfig_files=\"")
	list, _, _ = strings.Cut(list, `"`)
	return slices.ContainsFunc(strings.Fields(list), func(entry string) bool {
		output, _, _ := strings.Cut(entry, ":")
		return path.Clean(output) == f.name
	})
}

// isTestLog knows the results of automake's test driver, which writes each as a pair.
func isTestLog(f file) bool {
	stem := strings.TrimSuffix(f.path(), path.Ext(f.name))
	return f.root.Has(stem+".log", stem+".trs") || path.Base(stem) == "test-suite" && says("# TOTAL:")(f)
}

// isNoTargetObject spares the objects that CMake compiles for a target, and the
// copies of export files that it is going to install.
func isNoTargetObject(f file) bool {
	_, rest, _ := strings.Cut(f.name, "CMakeFiles/")
	folder, _, _ := strings.Cut(rest, "/")
	return folder != "Export" && (!strings.HasSuffix(folder, ".dir") || path.Ext(rest) != ".o")
}

// isDependencyList knows a make rule for an object or for a file beside it, as `cc -MD`
// and rustc write, from a D source file or a DTrace script.
func isDependencyList(f file) bool {
	head := f.head()
	for strings.HasPrefix(head, "#") {
		_, head, _ = strings.Cut(head, "\n")
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(head, "\\\n", " "), "\n")
	targets, _, found := strings.Cut(first, ": ")
	target, _, _ := strings.Cut(targets, " ")
	isObject := slices.Contains([]string{".o", ".obj", ".lo", ".gch", ".pch"}, path.Ext(target))
	return found && (isObject || target != "" && f.root.Find(f.dir).Has(path.Base(target)))
}

// isToolCache tells bytecode that Python cached while it ran a file of the source from
// bytecode that was compiled to be shipped. The first kind lies beside a file that the
// build did not write, and was not asked for.
func isToolCache(f file) bool {
	module, _, _ := strings.Cut(path.Base(f.name), ".")
	return f.MerelyRan != nil && f.MerelyRan(path.Join(f.dir, module+".py"))
}

// isToolEnvironment knows a virtual environment made to run the build's tools by its
// name. One with another name, or one that is the build's last work, may well be what is shipped.
func isToolEnvironment(f file) bool {
	return path.Base(f.dir) == ".venv" && f.Served != nil && f.Served(f.dir) || slices.Contains([]string{".tox", ".nox"}, path.Base(path.Dir(f.dir)))
}

// isSphinxCache spares doctrees inside the HTML output, which are shipped with it.
func isSphinxCache(f file) bool { return path.Base(f.dir) == "doctrees" }

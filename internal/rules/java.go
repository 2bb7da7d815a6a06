package rules

import (
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

func javaRules() []rule {
	archives := list(byTime, byZone, byOrder, byUmask, byVCS)
	const archive = `\.(?:[jwe]ar|zip)$`
	// The contents of a member are the project's doing.
	header := func(m *match) bool {
		return slices.ContainsFunc(m.Fields, func(field string) bool { return matches(`time|mode|order`, field) }) || len(m.Fields) == 0 ||
			slices.ContainsFunc(m.Inside, func(name string) bool { return strings.HasSuffix(name, "pom.properties") })
	}
	return []rule{{
		id: "ant-archive", causes: list(byTime, byZone, byVCS), born: true, workaround: true,
		hint: `Give the task modificationtime="01/01/2000 12:00 PM" (Ant 1.10.2 or later): it does not read ` + epochName + ".",
		signs: list(
			run("ant").driving().packs("zip").into(archive).only(header).fix(fixedAntTasks),
			text(`<(?:jar|zip|war|ear)\b`, other).unless(`modificationtime`).packs("zip").fix(fixedAntTasks),
		),
	}, {
		id: "ant-tstamp", causes: list(byTime), born: true,
		signs: list(text(`<tstamp\b|\$\{(?:TODAY|[DT]STAMP)\}`, other).tell(func(m *match) string {
			if m.hasEpoch() {
				return "Pass -Dant.tstamp.now={epoch} to ant."
			}
			return "{export}, which <tstamp> obeys from Ant 1.10.8 on."
		}).fix(exportingEpoch)),
	}, {
		id: "maven-output-timestamp", causes: archives, born: true,
		hint: "Set the property project.build.outputTimestamp to a time such as 2000-01-01T00:00:00Z, and use maven-jar-plugin 3.2.0 or later.",
		signs: list(run("mvn", "mvnw", "mvnDebug").driving().into(archive).only(header).fix(fixedMavenTime).tell(func(m *match) string {
			if pom := m.project.Tree.Open("pom.xml"); m.has(`outputTimestamp`) || pom != nil && pom.Has(`outputTimestamp`) {
				if m.Cause == byUmask {
					return "Run Maven with umask 022."
				}
				return "Update the plugin that packs this file: maven-jar-plugin obeys project.build.outputTimestamp from 3.2.0 on."
			}
			return ""
		})),
	}, {
		id: "gradle-archive", causes: archives, born: true,
		hint: "Add tasks.withType(AbstractArchiveTask).configureEach { preserveFileTimestamps = false; reproducibleFileOrder = true } to the build.",
		signs: list(run("gradle", "gradlew").driving().into(archive).only(header).fix(fixedGradleArchives).tell(func(m *match) string {
			if m.Cause == byUmask {
				return "Run Gradle with umask 022, or give its archive tasks fixed permissions for files and folders."
			}
			return ""
		})),
	}, {
		id: "jar-mtime", causes: list(byTime, byZone, byVCS), born: true, workaround: true,
		signs: list(run("jar").unless(`--date`).packs("zip").fix(onCommand(datedJar)).tell(func(m *match) string {
			if m.before(17, 0, 3) {
				return "Use the jar of JDK 17.0.3 or later, which has --date, or pack the files with zip."
			}
			return "Run it as jar --date=2000-01-01T00:00:00Z --create --file FILE ...: --date does not go with joined letters such as cf."
		})),
	}, {
		id: "jar-member-order", causes: list(byOrder), born: true,
		signs: list(run("jar").packs("zip").say("Name the files to jar in sorted order, instead of their folder: $(find DIR -type f | LC_ALL=C sort).")),
	}, {
		id: "javac-encoding", causes: list(byLocale), born: true, hint: "Pass -encoding UTF-8 to {tool}: before JDK 18 it reads the sources in the locale's character set.",
		signs: list(run("javac", "javadoc").unless(`-encoding`).fix(adding(option{there: `-encoding`, words: "-encoding UTF-8"}))),
	}, {
		id: "javadoc-timestamp", causes: list(byTime, byZone), born: true, hint: "Pass -notimestamp to javadoc.",
		signs: list(run("javadoc").unless(`-notimestamp`).fix(adding(option{words: "-notimestamp"}))),
	}, {
		id: "java-default-charset", causes: list(byLocale), neutral: true, hint: "Name the character set, as in new FileWriter(name, StandardCharsets.UTF_8).",
		signs: list(text(`\bnew (?:File(?:Writer|Reader)|(?:Output|Input)Stream(?:Writer|Reader))\(|\.getBytes\(\)`, java).unless(`UTF.?8|Charset`).
			fix(onCall(`\b(?:File(?:Writer|Reader)|(?:Output|Input)Stream(?:Writer|Reader)|getBytes)\(`, func(s *site, _, arguments edit.Span) {
				if len(s.file.Arguments(arguments)) < 2 {
					s.file.AddArgument(arguments, "java.nio.charset.StandardCharsets.UTF_8")
				}
			}))),
	}, {
		id: "java-properties-date", causes: list(byTime, byZone), born: true,
		signs: list(text(`\.store\(`, java).shaped(`\d\d:\d\d:\d\d \S+ \d{4}`).
			say("Properties.store writes the date in a comment: remove that line, or set java.properties.date (JDK 18 or later).")),
	}}
}

func (s *site) date(layout string) string { return time.Unix(s.project.Epoch, 0).UTC().Format(layout) }

// fixedAntTasks gives the time in the one form that Ant reads in the local zone, in which a zip stores it.
func fixedAntTasks(s *site) {
	f, within := s.file, s.at
	const task = `<(?:jar|zip|war|ear)\b(?:[^>"']*(?:"[^"]*"|'[^']*'))+`
	if !matches(`<(?:jar|zip|war|ear)\b`, f.In(within)) {
		if f = s.first("build.xml"); f == nil {
			return
		}
		within = f.All()
	}
	for _, m := range f.FindText(edit.Span{Start: within.Start, End: len(f.Text)}, task) {
		gap := " "
		if strings.Contains(m.Groups[0], "\n") {
			gap = "\n" + f.Indent(m.End)
		}
		if m.Start <= within.End && !strings.Contains(m.Groups[0], "modificationtime") {
			f.Insert(m.End, gap+`modificationtime="`+s.date("01/02/2006")+` 12:00 PM"`)
		}
	}
}

func fixedMavenTime(s *site) {
	f := s.first("pom.xml")
	if f == nil || f.Has(`outputTimestamp`) {
		return
	}
	property := "\t<project.build.outputTimestamp>" + s.date(time.RFC3339) + "</project.build.outputTimestamp>"
	if m := f.FindText(f.All(), `(?m)^`+f.Step()+`<properties>\s*?$`); len(m) > 0 {
		f.After(f.Statement(m[0].Start), property)
	} else if m := f.FindText(f.All(), `(?m)^</project>`); len(m) > 0 {
		f.AddLines(m[0].Start, f.Step(), "<properties>", property, "</properties>")
	}
}

func fixedGradleArchives(s *site) {
	switch f := s.first("build.gradle", "build.gradle.kts"); {
	case f == nil || f.Has(`(?i:preserveFileTimestamps)`) || s.Cause == byUmask:
	case strings.HasSuffix(f.Path, ".kts"):
		paragraph(f, len(f.Text), "tasks.withType<AbstractArchiveTask>().configureEach {", "\tisPreserveFileTimestamps = false", "\tisReproducibleFileOrder = true", "}")
	default:
		paragraph(f, len(f.Text), "tasks.withType(AbstractArchiveTask) {", "\tpreserveFileTimestamps = false", "\treproducibleFileOrder = true", "}")
	}
}

// datedJar spells the options one by one, without which jar does not take --date.
func datedJar(s *site, command edit.Command) {
	if len(command.Words) < 3 || !command.HasShell() {
		return
	}
	date := "--date=" + s.date(time.RFC3339)
	letters := strings.TrimPrefix(command.Words[1].Text, "-")
	if strings.HasPrefix(letters, "-") || len(letters) == 1 {
		command.Add(0, date)
		return
	}
	words, next := list(command.Join(command.Words[:1]), date), 2
	for _, letter := range letters {
		if words = append(words, "-"+string(letter)); strings.ContainsRune("fme", letter) && next < len(command.Words) {
			words, next = append(words, command.Join(command.Words[next:next+1])), next+1
		}
	}
	command.Become(strings.Join(append(words, command.Join(command.Words[next:])), " "))
}

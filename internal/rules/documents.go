package rules

import "github.com/sandrepro/sandrepro/internal/rules/edit"

func documentRules() []rule {
	dated := func(id, otherwise string, programs ...string) rule {
		// Some date a document by its source file, whose time is that of the checkout.
		return rule{id: id, causes: list(byTime, byVCS), born: true, signs: list(run(programs...).tell(obeys("", otherwise)).fix(exportingEpoch))}
	}
	const stamps = "Set HTML_TIMESTAMP and LATEX_TIMESTAMP (from 1.9.7 on, TIMESTAMP) to NO, and leave $datetime out of the footer."
	const chunks = "-define png:exclude-chunks=date,time"
	tex := run("tex", "latex", "pdftex", "pdflatex", "xetex", "xelatex", "luatex", "lualatex", "luahbtex", "dvips", "dvipdfmx", "xdvipdfmx")
	return []rule{
		dated("sphinx-date", "Take the date out of conf.py, or derive it from "+epochName+" there.", "sphinx-build", "sphinx"),
		{
			id: "doxygen-date", causes: list(byTime, byZone), born: true, hint: stamps,
			signs: list(
				text(`^\s*(?:HTML_|LATEX_)?TIMESTAMP\s*=\s*YES`, other).fix(swap(`\bYES\b`, "NO")),
				text(`\$(?:datetime|date|year)\b`, other).weak().fix(exportingEpoch),
				run("doxygen").tell(obeys("", stamps)).fix(exportingEpoch),
			),
		},
		dated("help2man-date", "Take the time out of what the program prints for --help and --version.", "help2man"),
		dated("pod2man-date", "Give pod2man fixed values for --date, --center and --release.", "pod2man"),
		dated("ghostscript-date", "Pass -dOmitInfoDate -dOmitID -dOmitXMP to it (Ghostscript 10 or later).", "gs", "ps2pdf", "ps2pdfwr"),
		dated("groff-date", "Give the document a fixed date.", "groff", "troff", "grops", "gropdf", "asciidoctor", "asciidoc", "xsltproc", "makeinfo", "texi2any"),
		{
			id: "ghostscript-id", causes: list(byChance, byZone), born: true, hint: "Pass -dOmitInfoDate -dOmitID -dOmitXMP to it (Ghostscript 10 or later).",
			signs: list(run("gs", "ps2pdf").unless(`-dOmitID`).fix(adding(option{words: "-dOmitInfoDate -dOmitID -dOmitXMP"}))),
		},
		{
			id: "doxygen-path", causes: list(byPath), born: true, hint: "Set FULL_PATH_NAMES = NO in the Doxyfile.",
			signs: list(text(`^\s*FULL_PATH_NAMES\s*=\s*YES`, other).fix(swap(`\bYES\b`, "NO")), run("doxygen").fix(func(s *site) {
				if f := s.first("Doxyfile", "Doxyfile.in", "doc/Doxyfile", "doc/Doxyfile.in", "docs/Doxyfile", "docs/Doxyfile.in"); f != nil {
					for _, m := range f.FindText(f.All(), `(?m)^FULL_PATH_NAMES\s*= *(?P<it>YES)`) {
						f.Replace(m.Span, "NO")
					}
				}
			})),
		},
		{
			id: "sphinx-doctrees", causes: list(byPath, byTime, byChance, byASLR), born: true,
			hint:  "Keep Sphinx's cache out of the output: give it -d with a folder that is not shipped.",
			signs: list(run("sphinx-build", "sphinx").into(`\.(?:doctree|pickle)$`)),
		},
		{
			id: "tex-date", causes: list(byTime, byZone), born: true,
			signs: list(
				tex.fix(both(exportingEpoch, exporting("FORCE_SOURCE_DATE", "1"))).tell(func(m *match) string {
					if m.tool.Env.Get("FORCE_SOURCE_DATE") != "" {
						return obeys("", `Give \date a fixed text.`)(m)
					}
					return obeys(`, and FORCE_SOURCE_DATE=1 for \today`, `Export FORCE_SOURCE_DATE=1, without which \today ignores `+epochName+".")(m)
				}),
				text(`\\today\b`, other).say(`Give the date as fixed text, or export FORCE_SOURCE_DATE=1 beside `+epochName+".").
					fix(both(exportingEpoch, exporting("FORCE_SOURCE_DATE", "1"))),
			),
		},
		{
			id: "tex-trailer-id", causes: list(byPath), born: true, hint: `Put \pdftrailerid{} into the preamble: pdfTeX derives the file's id from its path.`,
			signs: list(run("pdftex", "pdflatex")),
		},
		{
			id: "imagemagick-date", causes: list(byTime, byZone, byVCS), born: true, hint: "Pass " + chunks + " before the output's name, or -strip for other formats.",
			signs: list(run("convert", "magick", "mogrify", "convert-im6.q16").unless(`exclude-chunk`).fix(onCommand(func(s *site, command edit.Command) {
				s.add(command, max(len(command.Words)-2, 0), []option{{words: chunks}})
			}))),
		},
	}
}

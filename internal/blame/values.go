package blame

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/variations"
)

// distinctLength is the length from which a value is not met by chance.
const distinctLength = 8

// snippet is a leaked value, with the text on either side of it in its line.
type snippet struct{ before, value, after string }

// in finds the value in data, where the text around it agrees best. fit is 0 if it is not there,
// and grows with each byte that agrees.
func (t snippet) in(data []byte) (found snippet, fit int) {
	const reach, mostTried = 80, 1000
	inLine := func(r rune) bool { return r < ' ' && r != '\t' }
	for from, tried := 0, 0; t.value != "" && tried < mostTried; tried++ {
		at := bytes.Index(data[from:], []byte(t.value))
		if at < 0 {
			break
		}
		at, from = from+at, from+at+len(t.value)
		before, after := data[max(at-reach, 0):at], data[from:min(from+reach, len(data))]
		before = before[bytes.LastIndexFunc(before, inLine)+1:]
		if end := bytes.IndexFunc(after, inLine); end >= 0 {
			after = after[:end]
		}
		here := snippet{string(before), t.value, string(after)}
		if agreed := 1 + t.agreement(here); agreed > fit {
			found, fit = here, agreed
		}
	}
	return found, fit
}

func (t snippet) agreement(other snippet) (n int) {
	for i := 1; i <= min(len(t.before), len(other.before)) && t.before[len(t.before)-i] == other.before[len(other.before)-i]; i++ {
		n++
	}
	for i := 0; i < min(len(t.after), len(other.after)) && t.after[i] == other.after[i]; i++ {
		n++
	}
	return n
}

func (t snippet) line() string { return t.before + t.value + t.after }

// isFolder tells whether the value is a path that most steps use, and few write down.
func (ld lead) isFolder() bool {
	return ld.cause == variations.BuildPath || ld.cause == variations.Home
}

// isTouched tells whether the leak is among what differs between two outputs, as far as its text shows.
func (ld lead) isTouched(base, varied []byte) bool {
	if here, fit := ld.in(base); fit > 0 && !ld.debug {
		text := []byte(here.before[max(len(here.before)-fit+1, 0):] + here.value)
		return bytes.Count(varied, text) < bytes.Count(base, text)
	}
	return true
}

// changesText is isTouched for leaks whose cause is unknown.
func (ld lead) changesText(base, varied []byte) bool {
	texts := slices.Concat(ld.texts, ld.spots)
	return len(texts) == 0 || slices.ContainsFunc(texts, func(text string) bool {
		n := bytes.Count(base, []byte(text))
		return n == 0 || bytes.Count(varied, []byte(text)) < n
	})
}

// cameIn tells whether the second build's value is in one output more often than in another.
func (ld lead) cameIn(base, varied []byte) bool {
	return len(ld.other) >= distinctLength && bytes.Count(varied, []byte(ld.other)) > bytes.Count(base, []byte(ld.other))
}

// isIn tells whether an output can be where the value came from: it has that in the same
// surroundings, or in hardly any.
func (ld lead) isIn(output []byte) bool {
	here, fit := ld.in(output)
	isText := !bytes.Contains(output, []byte{0})
	return ld.value == "" || fit >= goodFit || fit > 0 && len(here.before+here.after) < distinctLength || !isText
}

// carrier is an input that holds the value.
type carrier struct {
	*provenance.Content
	snippet
	// fits tells that the text around the value agrees too.
	fits bool
}

// goodFit is from where the text around a value agrees by more than chance.
const goodFit = 4

// carriers returns the inputs of a step that hold the value. A path is in many, so for that only
// those count that have it in the same surroundings.
func (s *search) carriers(st step, ld lead) (found []carrier) {
	const mostRebuilt = 4
	best, rebuilt := 1, 0
	if ld.isFolder() && !ld.sure && !ld.debug {
		best = goodFit
	}
	for _, input := range s.inputsOf(st) {
		var data []byte
		switch {
		case ld.value == "" || s.isAnswer(st.process, input.Content):
		case s.Kept(input.Content):
			data = s.Read(input.Final()).Data
		case rebuilt < mostRebuilt && ld.sure:
			file, _ := s.content(input.Content, trial{}, optional)
			data, rebuilt = file.Data, rebuilt+1
		}
		here, fit := ld.in(data)
		if isText := !bytes.Contains(data[:min(len(data), 512)], []byte{0}); fit == 0 || ld.debug && isText {
			continue
		}
		if fit = min(fit, goodFit); ld.isFolder() && !ld.debug && fit > best {
			best, found = fit, nil
		}
		if fit >= best {
			found = append(found, carrier{input.Content, here, fit == goodFit})
		}
	}
	return found
}

// inArguments returns the value as a process was given it in an argument.
func (s *search) inArguments(id int, ld lead) (given snippet, ok bool) {
	if ld.value == "" || ld.debug || s.Nodes[id].Caller < 0 || len(ld.value) < distinctLength && s.Counterpart(id) != nil {
		return snippet{}, false
	}
	var used replay.Paths
	best := 0
	words := s.Nodes[id].Arguments()
	// A compiler takes macros from variables too.
	if n := &s.Nodes[id]; n.Is(toolchain.Compiler) && !ld.isFolder() && len(ld.value) >= distinctLength {
		words = slices.Concat(words, bisect.Without(n.Env, s.Nodes[n.Caller].Env))
	}
	for _, arg := range words {
		here, fit := ld.in([]byte(arg))
		if fit > 0 && ld.isFolder() && used == nil {
			used = replay.UsedPaths(s.Graph, id)
		}
		if isData := !ld.isFolder() || !used.Serves(arg); fit > best || fit > 0 && fit == best && isData {
			given, best, ok = here, fit, isData
		}
	}
	return given, ok
}

// holdsValue tells whether a process was started with the value in an argument or a variable.
func (s *search) holdsValue(id int, ld lead) bool {
	_, given := s.inArguments(id, ld)
	return given || slices.ContainsFunc(s.Nodes[id].Env, func(pair string) bool { return !ld.isFolder() && strings.Contains(pair, ld.value) })
}

// wasHanded tells whether a process had other arguments in the second build, or may have had
// the leak from a variable that the build itself set.
func (s *search) wasHanded(id int, ld lead) bool {
	n, counterpart := &s.Nodes[id], s.Counterpart(id)
	if _, given := s.inArguments(id, ld); given || counterpart == nil || n.Caller < 0 {
		return n.Caller >= 0
	}
	return slices.ContainsFunc(n.Env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		if _, inherited := variations.Env(s.Nodes[0].Env).Lookup(name); inherited || name == "OLDPWD" || name == "_" || slices.Contains(counterpart.Env, pair) {
			return false
		}
		if ld.value != "" && ld.cause != "" {
			return strings.Contains(pair, ld.value) && !strings.Contains(pair, "-prefix-map=")
		}
		return !strings.Contains(pair, s.Dir) && !strings.Contains(pair, s.Tmp) && !strings.Contains(name, "FLAGS") && !strings.HasPrefix(name, "FAKEROOT")
	})
}

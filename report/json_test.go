package report

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func decode(t testing.TB, document string) any {
	t.Helper()
	var value any
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func compileSchema(t *testing.T, document string) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", decode(t, document)); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func TestStoredReportsOpenWhole(t *testing.T) {
	for _, name := range storedNames() {
		got := render(t, "json", stored(t, name))
		if !reflect.DeepEqual(decode(t, got), decode(t, string(storedBytes(t, name)))) {
			t.Errorf("%s lost or gained something on its way through:\n%s", name, got)
		}
	}
}

func TestReportsFollowTheSchema(t *testing.T) {
	compiled := compileSchema(t, Schema())
	reports := append(mapped(storedNames(), func(name string) *Report { return stored(t, name) }),
		&Report{Verdict: Unreproducible, Findings: []Finding{{Variation: Unknown}}})
	for _, r := range reports {
		if err := compiled.Validate(decode(t, render(t, "json", r))); err != nil {
			t.Error(err)
		}
	}
	if compiled.Validate(decode(t, render(t, "json", &Report{Verdict: "fine"}))) == nil {
		t.Error("the schema accepts an unknown verdict")
	}
}

func TestSchemaDescribesEveryField(t *testing.T) {
	checkDescribed(t, reflect.TypeFor[Report](), compileSchema(t, Schema()))
}

func checkDescribed(t *testing.T, goType reflect.Type, s *jsonschema.Schema) {
	t.Helper()
	if s.Ref != nil && s.Properties == nil {
		s = s.Ref
	}
	switch goType.Kind() {
	case reflect.Pointer:
		checkDescribed(t, goType.Elem(), s)
	case reflect.Slice:
		checkDescribed(t, goType.Elem(), s.Items2020)
	case reflect.Struct:
		for field := range goType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch {
			case name == "-":
			case field.Anonymous:
				checkDescribed(t, field.Type, s.Ref)
			case s.Properties[name] == nil:
				t.Errorf("schema.json lacks %s.%s", goType.Name(), field.Name)
			default:
				checkDescribed(t, field.Type, s.Properties[name])
			}
		}
	}
}

func TestNamesThatAreNotUTF8StayApart(t *testing.T) {
	r := &Report{Artifacts: []Artifact{{Path: "a\xfe"}, {Path: "a\xff"}, {Path: "tab\there"}}}
	wantAll(t, render(t, "json", r), `"a\\xfe"`, `"a\\xff"`, `"tab\there"`)
}

func TestReadTakesFilesAsTheyAreSaved(t *testing.T) {
	clean := string(storedBytes(t, "leaky"))
	for name, content := range map[string]string{
		"byte order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"a later field":   strings.Replace(clean, "{", `{"later": [1],`, 1),
	} {
		if got, err := Read(strings.NewReader(content)); err != nil || !reflect.DeepEqual(got, stored(t, "leaky")) {
			t.Errorf("%s: %v, %+v", name, err, got)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	for content, want := range map[string]string{
		"":                                  "cut short",
		"{\n\"schema\": 1,\n":               "line 3",
		"\xff\xfe{\x00":                     "UTF-16",
		`{"version": "2.1.0", "runs": []}`:  `no "schema"`,
		`[1]`:                               `no "schema"`,
		`{"builds": 2, "schema": 2}`:        "upgrade sandrepro",
		`{"schema": 1, "builds": 2}`:        "builds",
		`{"schema": 1, "verdict": "green"}`: `"green"`,
	} {
		if _, err := Read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
	}
}

// FuzzRead shows that whatever is read can be rendered.
func FuzzRead(f *testing.F) {
	for _, name := range storedNames() {
		f.Add(storedBytes(f, name))
	}
	f.Add([]byte(`{"schema":1,"verdict":"error","artifacts":[{},{"path":"a"},{"path":"a//b/"}],"verification":{},` +
		`"findings":[{"process":["a"],"ancestors":[[],null],"path":[{}],"source":{"line":-1},"place_count":-3}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		for _, format := range FormatNames() {
			checkNoControls(t, format, render(t, format, r))
		}
	})
}

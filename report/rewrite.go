package report

import "reflect"

// A textKind says where a string of a report comes from. It is the field's
// "text" tag, so that a field without one is treated with suspicion.
type textKind string

const (
	outsideText textKind = ""        // may hold anything that a build or a user wrote
	excerptText textKind = "excerpt" // likewise, and may have been cut at either end
	ownText     textKind = "own"     // one of sandrepro's own names
)

// rewrite returns a deep copy of r in which each string has passed through change.
// Nil lists become empty ones, so that JSON has [] and never null.
func rewrite(r *Report, change func(string, textKind) string) *Report {
	var out Report
	rewriteValue(reflect.ValueOf(&out).Elem(), reflect.ValueOf(r).Elem(), outsideText, change)
	return &out
}

func rewriteValue(to, from reflect.Value, kind textKind, change func(string, textKind) string) {
	switch from.Kind() {
	case reflect.String:
		if from.Type() != reflect.TypeFor[string]() {
			kind = ownText
		}
		to.SetString(change(from.String(), kind))
	case reflect.Pointer:
		if !from.IsNil() {
			to.Set(reflect.New(from.Type().Elem()))
			rewriteValue(to.Elem(), from.Elem(), kind, change)
		}
	case reflect.Slice:
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			rewriteValue(to.Index(i), from.Index(i), kind, change)
		}
	case reflect.Struct:
		for i := range from.NumField() {
			rewriteValue(to.Field(i), from.Field(i), textKind(from.Type().Field(i).Tag.Get("text")), change)
		}
	default:
		to.Set(from)
	}
}

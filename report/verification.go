package report

import "slices"

// Verification is how rebuilt files compare with the published ones.
type Verification struct {
	// Subject is the name of the first file that was given.
	Subject   string     `json:"subject"`
	Signature Signature  `json:"signature"`
	Checksums []Checksum `json:"checksums,omitempty"`
	// Taken lists what the rebuild was shown because the published files hold it.
	Taken []Taken `json:"taken,omitempty"`
	// Dependencies lists those whose installed version is not the recorded one.
	Dependencies []Dependency `json:"dependencies,omitempty"`
	// Members lists every file in the published ones that differs.
	Members []Member `json:"members,omitempty"`
	// Differences is the deep diff, with the published package as the first side.
	Differences []Difference `json:"differences,omitempty"`
	// DifferenceCount is their number in all, where Differences holds only some.
	DifferenceCount int `json:"difference_count,omitempty"`
}

// Signature is what is known of the subject's signature.
type Signature struct {
	Status SignatureStatus `json:"status"`
	// Detail names the signer, or says why the signature was not checked or is bad.
	Detail string `json:"detail,omitempty"`
}

// SignatureStatus is the outcome of checking a signature.
type SignatureStatus string

// The outcomes of checking a signature.
const (
	SignatureUnchecked SignatureStatus = "unchecked"
	SignatureGood      SignatureStatus = "good"
	SignatureBad       SignatureStatus = "bad"
)

// Checksum compares one published file with its rebuild.
type Checksum struct {
	File string `json:"file"`
	// Match tells whether the size and every recorded checksum agree.
	Match     bool   `json:"match"`
	Published Digest `json:"published"`
	// Rebuilt is nil where the rebuild made no such file.
	Rebuilt *Digest `json:"rebuilt,omitempty"`
	// RebuiltAs is the artifact that it was compared with. Outcome is empty for a Debian
	// package, and where a sum that does not match is all that is at hand.
	RebuiltAs string  `json:"rebuilt_as,omitempty"`
	Outcome   Outcome `json:"outcome,omitempty"`
}

// Outcome is how near a rebuild came.
type Outcome string

// The outcomes of a rebuild.
const (
	SameBytes    Outcome = "identical"
	SameContent  Outcome = "same_content"
	OtherContent Outcome = "other_content"
)

// Taken is a setting, or a value of the builder's, that a published file holds.
type Taken struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// outcomeWords says how near all the files came, to follow a count of those that differ.
func (v *Verification) outcomeWords() string {
	words := ""
	for _, c := range v.Checksums {
		switch {
		case c.Outcome == OtherContent:
			return ", with other content"
		case c.Outcome == SameContent:
			words = ", with the same content in other packaging"
		case !c.Match:
			return ""
		}
	}
	return words
}

// Added lists the members that the source does not account for, which is how a tampered release looks.
func (v *Verification) Added() []Member {
	return slices.DeleteFunc(slices.Clone(v.Members), func(m Member) bool { return !m.OnlyPublished })
}

// Digest identifies a file's content.
type Digest struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Dependency is a build dependency that is not as recorded.
type Dependency struct {
	Package  string `json:"package"`
	Recorded string `json:"recorded"`
	// Installed is empty where the package is absent.
	Installed string `json:"installed,omitempty"`
}

// Member is a file, packed in a published one, that differs from its rebuild.
type Member struct {
	// File is the published file. Path is empty where its own fields differ.
	File string `json:"file"`
	Path string `json:"path,omitempty"`
	// Summary names what differs: "content, mtime".
	Summary string `json:"summary"`
	// OnlyPublished marks one that the rebuild lacks.
	OnlyPublished bool `json:"only_published,omitempty"`
}

// String says where the member is, and what differs in it.
func (m Member) String() string {
	if m.Path == "" {
		return m.File + aside(m.Summary)
	}
	return m.File + " > " + m.Path + aside(m.Summary)
}

// Difference is one entry of a deep diff.
type Difference struct {
	Place
	// Summary is a clause that says what differs: "5000 mtimes differ".
	Summary string `json:"summary,omitempty"`
}

package sandbox

import (
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// The types of package [spec], where their fields are described.
//
//nolint:revive // each has its comment there
type (
	Policy     = spec.Policy
	DirOrder   = spec.DirOrder
	User       = spec.User
	Identity   = spec.Identity
	Resources  = spec.Resources
	Limit      = spec.Limit
	FileSystem = spec.FileSystem
	Bind       = spec.Bind
	Detail     = spec.Detail
	Rehearsal  = spec.Rehearsal
	StandIn    = spec.StandIn
	Trace      = spec.Trace
	Process    = spec.Process
	Access     = spec.Access
	AccessKind = spec.AccessKind
	Facts      = spec.Facts
	Denial     = spec.Denial
	DenialKind = spec.DenialKind
	Jobs       = spec.Jobs
	JobOrder   = spec.JobOrder
	StartError = spec.StartError
)

// The constants of package [spec].
//
//nolint:revive // each line is one family
const (
	HostOrder, Sorted, Reversed              = spec.HostOrder, spec.Sorted, spec.Reversed
	AnyOrder, OldestFirst                    = spec.AnyOrder, spec.OldestFirst
	YoungestFirst, OneByOne                  = spec.YoungestFirst, spec.OneByOne
	RecordNothing, RecordWrites              = spec.RecordNothing, spec.RecordWrites
	RecordReads, RecordChanges               = spec.RecordReads, spec.RecordChanges
	MaxCPUs, MaxDenials, MaxMissing          = spec.MaxCPUs, spec.MaxDenials, spec.MaxMissing
	Read, Wrote, Listed                      = spec.Read, spec.Wrote, spec.Listed
	Renamed, Linked, Removed, Altered        = spec.Renamed, spec.Linked, spec.Removed, spec.Altered
	SawUname, SawKernelFile, SawHostFile     = spec.SawUname, spec.SawKernelFile, spec.SawHostFile
	SawListing, SawCPUs, SawIDs              = spec.SawListing, spec.SawCPUs, spec.SawIDs
	SawUserFile, SawRandomFile               = spec.SawUserFile, spec.SawRandomFile
	SawDistribution                          = spec.SawDistribution
	DeniedWrite, DeniedNetwork, DeniedSocket = spec.DeniedWrite, spec.DeniedNetwork, spec.DeniedSocket
	DeniedTracing, DeniedPort                = spec.DeniedTracing, spec.DeniedPort
	DeniedNamespace, DeniedHidden            = spec.DeniedNamespace, spec.DeniedHidden
)

// PrivateFolders returns the temporary folders, of which each command gets empty ones of its own.
func PrivateFolders() []string { return spec.PrivateFolders() }

// UnameFields returns the keys that [Policy.Uname] accepts.
func UnameFields() []string { return spec.UnameFields() }

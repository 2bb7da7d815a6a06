// Package reprotest takes reprotest's command line onto [check.Run].
//
// [Parse] turns the words into a [Job] and refuses what cannot be honoured.
// [Job.Run] makes one check for each of reprotest's experiments, and fills the
// store folder as reprotest would.
package reprotest

// Package variations says how two builds of one source are made to differ.
//
// There are fourteen variations, one to a file, and each has two sides. A [Plan]
// chooses the sides for one machine. [Plan.Values] mixes them for one build, and
// [Values.Setting] turns that mix into a sandbox policy and an environment.
//
// Each side's value is a [Canary]: plausible, found nowhere else, and unlike the
// other side's, so that finding it in an artifact names the leak.
package variations

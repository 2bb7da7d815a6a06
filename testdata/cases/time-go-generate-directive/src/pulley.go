// Package pulley lifts things.
package pulley

//go:generate cp go.mod out/module.txt

//go:generate sh -c "date -u +%Y.%m.%d > out/version.txt"

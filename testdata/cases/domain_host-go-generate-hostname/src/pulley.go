// Package pulley lifts things.
package pulley

//go:generate go run gen.go

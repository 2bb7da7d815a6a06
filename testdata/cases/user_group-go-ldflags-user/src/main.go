package main

var version, builder string

func main() { println(version, builder) }

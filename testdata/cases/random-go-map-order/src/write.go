package main

import "syscall"

func write(text string) { syscall.Write(1, []byte(text)) }

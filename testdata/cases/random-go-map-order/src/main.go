package main

func main() {
	colours := map[string]bool{}
	for c := 'a'; c <= 'z'; c++ {
		colours["shade-"+string(c)] = true
	}
	text := ""
	for name := range colours {
		text += name + "\n"
	}
	write(text)
}

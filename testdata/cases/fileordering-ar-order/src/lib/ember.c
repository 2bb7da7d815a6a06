int ember(void) { return 5; }

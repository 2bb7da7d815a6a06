int amber(void) { return 5; }

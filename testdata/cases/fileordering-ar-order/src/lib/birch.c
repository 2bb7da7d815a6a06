int birch(void) { return 5; }

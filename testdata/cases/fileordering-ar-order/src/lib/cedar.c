int cedar(void) { return 5; }

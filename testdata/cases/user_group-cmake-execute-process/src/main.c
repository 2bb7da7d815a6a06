#include <stdio.h>
int main(void) { return puts("made by " MAKER " for " ARCH) < 0; }

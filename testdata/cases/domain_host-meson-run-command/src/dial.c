#include <stdio.h>
#include "config.h"
int main(void) { return printf("dial %s (%s)\n", DIAL_VERSION, DIAL_MACHINE) < 0; }

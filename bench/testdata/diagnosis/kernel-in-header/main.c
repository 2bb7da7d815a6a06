#include <stdio.h>
#include "origin.h"

int main(void) { return puts("solver, built on " ORIGIN) < 0; }

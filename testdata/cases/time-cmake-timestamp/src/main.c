#include <stdio.h>
#include "version.h"
int main(void) { return puts("gauge " GAUGE_VERSION " of " GAUGE_DATE) < 0; }

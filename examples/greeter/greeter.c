#include <stdio.h>

#include "build.h"

int main(void)
{
	puts("Hello from greeter, built on " BUILT_ON);
	return 0;
}

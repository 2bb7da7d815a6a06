#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    puts("digraph {");
    for (int i = 0; i < 3; i++) {
        void *node = malloc(32);

        printf("  node%u;\n", (unsigned)((uintptr_t)node >> 4));
    }
    puts("}");
}

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    void *node = malloc(8);

    printf("label_%lx:\n", (unsigned long)node);
}

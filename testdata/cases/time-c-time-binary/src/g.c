#include <stdio.h>
#include <sys/time.h>

int main(void)
{
    struct timeval now;

    gettimeofday(&now, 0);

    fputs("HDR1", stdout);
    fwrite(&now, sizeof now, 1, stdout);
}

#include <dirent.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    DIR *dir = opendir(argv[argc - 1]);
    struct dirent *entry;

    puts("const char *levels[] = {");
    while ((entry = readdir(dir)))
        if (entry->d_name[0] != '.')
            printf("\"%s\",\n", entry->d_name);
    return puts("};") < 0;
}

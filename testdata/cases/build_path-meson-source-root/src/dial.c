#include <stdio.h>
int main(void) { return puts(PLUGIN_PATH) < 0; }

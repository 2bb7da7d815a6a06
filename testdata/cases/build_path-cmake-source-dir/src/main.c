#include "gauge.h"
int main(void) { return puts(THEME_DIR) < 0; }

# Writes enough C to keep a compiler busy for a few seconds.
BEGIN {
	for (i = 1; i <= 700; i++)
		printf "long f%d(long *a, int n) { long s = 0; for (int j = 0; j < n; j++) s += a[j] %% %d ? a[j] * %d : s / %d; return s; }\n", i, i + 1, i, i + 2
}

/* Logs, or holds constant, the calls by which a compiled program reads the machine. See hooks.go.
   A site is the program's name and the innermost return addresses that lie in it. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { MOMENT = 1000000000, FRAMES = 24, MOST_LOGGED = 10000 };

static int is_held(const char *causes)
{
	static int logged;
	const char *cause = getenv("SANDREPRO_CAUSE"), *held = getenv("SANDREPRO_HOLD");
	const char *named = cause && held ? strstr(causes, cause) : NULL;
	if (!named || named[strlen(cause)] > ' ')
		return 0;
	void *frames[FRAMES];
	char site[128 + 20 * FRAMES], *end = site + sprintf(site, "%.100s:", program_invocation_short_name);
	int saved = errno, depth = backtrace(frames, FRAMES);
	for (int i = 0; i < depth; i++) {
		Dl_info info;
		struct link_map *object;
		if (dladdr1(frames[i], &info, (void **)&object, RTLD_DL_LINKMAP) && !object->l_name[0])
			end += sprintf(end, " %lx", (unsigned long)frames[i] - object->l_addr);
	}
	*end++ = '\n';
	*end = 0;
	if (!*held && logged++ < MOST_LOGGED) {
		int log = open(LOG, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
		dprintf(log, "%s", site);
		close(log);
	}
	errno = saved;
	return strstr(held, site) != NULL;
}

/* WRAP defines a function that calls the C library's own, and then runs hold if its site is held. */
#define WRAP(causes, type, name, parameters, arguments, hold) \
	type name parameters \
	{ \
		type result = ((type(*) parameters)dlsym(RTLD_NEXT, #name))arguments; \
		if (is_held(causes)) { \
			hold; \
		} \
		return result; \
	}

WRAP("time", time_t, time, (time_t *t), (t), result = MOMENT; if (t) *t = MOMENT)
WRAP("time", int, gettimeofday, (struct timeval *t, void *zone), (t, zone), t->tv_sec = MOMENT; t->tv_usec = 0)
WRAP("time", int, clock_gettime, (clockid_t clock, struct timespec *t), (clock, t), t->tv_sec = MOMENT; t->tv_nsec = 0)
WRAP("timezone", struct tm *, localtime, (const time_t *t), (t), result = gmtime(t))
WRAP("timezone", struct tm *, localtime_r, (const time_t *t, struct tm *to), (t, to), result = gmtime_r(t, to))
WRAP("timezone", char *, ctime, (const time_t *t), (t), result = asctime(gmtime(t)))
WRAP("kernel domain_host", int, uname, (struct utsname *u), (u), *u->nodename = *u->release = *u->version = 0)
WRAP("domain_host", int, gethostname, (char *name, size_t size), (name, size), memset(name, 0, size))
WRAP("fileordering", struct dirent *, readdir, (DIR *folder), (folder), result = NULL)
WRAP("fileordering", struct dirent64 *, readdir64, (DIR *folder), (folder), result = NULL)
WRAP("user_group home", uid_t, getuid, (void), (), result = 0)
WRAP("user_group home", uid_t, geteuid, (void), (), result = 0)
WRAP("build_path", char *, getcwd, (char *to, size_t size), (to, size), if (result) strcpy(result, "."))
WRAP("random", pid_t, getpid, (void), (), result = 2)

// ask TOPIC prints what the kernel tells a C program. It is built static, for 64 and 32 bits.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <mqueue.h>
#include <net/if.h>
#include <netinet/ether.h>
#include <netpacket/packet.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/fsuid.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#if defined __x86_64__ || defined __i386__
#include <cpuid.h>
#endif

#define MUST(condition) do { if (!(condition)) { printf("line %d: %s: %m\n", __LINE__, #condition); exit(1); } } while (0)

static char **operands;

static void names(void)
{
    struct utsname u;
    MUST(uname(&u) == 0);
    printf("%s|%s|%s|%s|%s|%s\n", u.sysname, u.nodename, u.release, u.version, u.machine, u.domainname);
}

// Every way to the time, in days.
static void days(void)
{
    struct timespec fine, coarse, raw;
    struct timeval tv, raw_tv;
    struct stat by_path, by_descriptor, raw_stat;
    struct statx extended;
    int fd = open("new", O_CREAT | O_WRONLY | O_TRUNC, 0644);
    MUST(fd >= 0 && stat("new", &by_path) == 0 && fstat(fd, &by_descriptor) == 0);
    MUST(statx(AT_FDCWD, "new", 0, STATX_MTIME, &extended) == 0);
#ifdef SYS_stat64
    struct stat64 large;
    MUST(syscall(SYS_stat64, "new", &large) == 0);
    raw_stat.st_mtime = large.st_mtime;
#elif defined SYS_stat
    MUST(syscall(SYS_stat, "new", &raw_stat) == 0);
#else
    MUST(syscall(SYS_fstat, fd, &raw_stat) == 0);
#endif
    MUST(clock_gettime(CLOCK_REALTIME, &fine) == 0 && clock_gettime(CLOCK_REALTIME_COARSE, &coarse) == 0);
    MUST(syscall(SYS_clock_gettime, CLOCK_REALTIME, &raw) == 0 && gettimeofday(&tv, NULL) == 0);
    MUST(syscall(SYS_gettimeofday, &raw_tv, NULL) == 0 && tv.tv_usec < 1000000 && fine.tv_nsec < 1000000000);
    long all[] = {fine.tv_sec, coarse.tv_sec, raw.tv_sec, tv.tv_sec, raw_tv.tv_sec, time(NULL),
#ifdef SYS_time
                  syscall(SYS_time, NULL),
#endif
                  by_path.st_mtime, by_descriptor.st_ctime, raw_stat.st_mtime, extended.stx_mtime.tv_sec};
    for (unsigned i = 0; i < sizeof all / sizeof *all; i++)
        MUST(all[i] / 86400 == all[0] / 86400);
    printf("%ld\n", all[0] / 86400);
}

static struct timespec deadline;

static struct timespec *soon(clockid_t clock)
{
    clock_gettime(clock, &deadline);
    deadline.tv_nsec += 20000000;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return &deadline;
}

static int reached(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec > deadline.tv_sec || (now.tv_sec == deadline.tv_sec && now.tv_nsec >= deadline.tv_nsec);
}

// An unshifted deadline either comes at once or never.
static void waits(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    MUST(pthread_cond_timedwait(&cond, &mutex, soon(CLOCK_REALTIME)) == ETIMEDOUT && reached(CLOCK_REALTIME));
    sem_t sem;
    sem_init(&sem, 0, 0);
    MUST(sem_timedwait(&sem, soon(CLOCK_REALTIME)) < 0 && errno == ETIMEDOUT && reached(CLOCK_REALTIME));
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm, NULL);
    for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
        MUST(clock_nanosleep(clock, TIMER_ABSTIME, soon(clock), NULL) == 0 && reached(clock));
        long long ticks;
        int fd = timerfd_create(clock, 0);
        MUST(timerfd_settime(fd, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = *soon(clock)}, NULL) == 0);
        MUST(read(fd, &ticks, 8) == 8 && reached(clock));
        timer_t timer;
        MUST(timer_create(clock, NULL, &timer) == 0);
        MUST(timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){.it_value = *soon(clock)}, NULL) == 0);
        MUST(sigwaitinfo(&alarm, NULL) == SIGALRM && reached(clock));
    }
    char name[32], message[8];
    sprintf(name, "/ask%d", getpid());
    mqd_t queue = mq_open(name, O_CREAT | O_RDONLY, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 8});
    MUST(queue >= 0 && mq_unlink(name) == 0);
    MUST(mq_timedreceive(queue, message, 8, NULL, soon(CLOCK_REALTIME)) < 0 && errno == ETIMEDOUT && reached(CLOCK_REALTIME));
    puts("ok");
}

static void cpus(void)
{
    cpu_set_t set;
    MUST(sched_getaffinity(0, sizeof set, &set) == 0);
    int count = CPU_COUNT(&set);
    for (int i = 0; i < 1000; i++)
        MUST(sched_getcpu() < count && sched_yield() == 0);
    CPU_ZERO(&set);
    CPU_SET(count, &set);
    MUST(sched_setaffinity(0, sizeof set, &set) < 0 && errno == EINVAL);
    CPU_SET(count - 1, &set);
    MUST(sched_setaffinity(0, sizeof set, &set) == 0 && sched_getaffinity(0, sizeof set, &set) == 0);
    MUST(CPU_COUNT(&set) == 1 && CPU_ISSET(count - 1, &set));
    printf("%d %ld %ld\n", count, sysconf(_SC_NPROCESSORS_ONLN), sysconf(_SC_NPROCESSORS_CONF));
}

static void ids(void)
{
    uid_t real, effective, saved;
    gid_t groups[4];
    struct stat made;
    MUST(getresuid(&real, &effective, &saved) == 0 && real == getuid() && effective == geteuid() && saved == real);
    MUST(getauxval(AT_UID) == real && setuid(real) == 0 && setresgid(-1, getgid(), -1) == 0 && getuid() == real);
    MUST(getgroups(4, groups) == 1 && groups[0] == getegid());
    MUST(close(creat("mine", 0644)) == 0 && chown("mine", real, getgid()) == 0 && stat("mine", &made) == 0);
    printf("%d %d %d %d\n", real, getgid(), made.st_uid, made.st_gid);
}

// Each way to a peer's or an object's owner gives the caller's own ids.
static void peers(void)
{
    int pair[2], on = 1;
    struct ucred own = {getpid(), getuid(), getgid()}, peer;
    gid_t groups[64];
    socklen_t size = sizeof peer;
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && getsockopt(pair[0], SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0);
    MUST(!memcmp(&peer, &own, sizeof own));
    size = sizeof groups;
    MUST(getsockopt(pair[0], SOL_SOCKET, SO_PEERGROUPS, groups, &size) == 0 && size == sizeof *groups && groups[0] == own.gid);
    union { struct cmsghdr head; char room[CMSG_SPACE(sizeof own)]; } control = {{CMSG_LEN(sizeof own), SOL_SOCKET, SCM_CREDENTIALS}};
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1}, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    memcpy(CMSG_DATA(&control.head), &own, sizeof own);
    MUST(setsockopt(pair[1], SOL_SOCKET, SO_PASSCRED, &on, sizeof on) == 0 && sendmsg(pair[0], &message, 0) == 1);
    MUST(!memcmp(CMSG_DATA(&control.head), &own, sizeof own));
    memset(&control, 0, sizeof control);
    MUST(recvmsg(pair[1], &message, 0) == 1 && !memcmp(CMSG_DATA(&control.head), &own, sizeof own));
    MUST(setfsuid(own.uid) == (int)own.uid && setfsuid(-1) == (int)own.uid && close(creat("mine", 0600)) == 0);
#ifdef __LP64__
    struct shmid_ds segment;
    int id = shmget(IPC_PRIVATE, 1, 0600);
    MUST(shmctl(id, IPC_STAT, &segment) == 0 && shmctl(id, IPC_SET, &segment) == 0 && shmctl(id, IPC_RMID, NULL) == 0);
    MUST(segment.shm_perm.uid == own.uid && segment.shm_perm.cgid == own.gid);
#endif
    puts("ok");
}

// access(2) agrees with open, also once a detour has been earned. fchmodat2 is watched, where the kernel has it.
static void rights(void)
{
    for (int i = 0; i < 9; i++)
        MUST(access("/usr/bin/env", R_OK) == 0 && faccessat(AT_FDCWD, "/usr/bin", X_OK, AT_EACCESS) == 0);
    MUST(access("/usr/bin/env", W_OK) < 0 && faccessat(AT_FDCWD, "/usr/bin", W_OK, AT_EACCESS) < 0 && access(operands[0], W_OK) < 0);
    MUST(access("/usr/absent", W_OK) < 0 && errno == ENOENT);
    MUST(access(".", W_OK) == 0 && access("/tmp", W_OK) == 0 && access("/dev/null", W_OK) == 0);
    enum { FCHMODAT2 = 452 };
    MUST(syscall(FCHMODAT2, AT_FDCWD, operands[0], 0700, AT_SYMLINK_NOFOLLOW) < 0 && errno == EACCES);
    MUST(close(creat("/tmp/f", 0600)) == 0);
    puts(syscall(FCHMODAT2, AT_FDCWD, "/tmp/f", 0700, AT_SYMLINK_NOFOLLOW) == 0 && access("/tmp/f", X_OK) == 0 ? "changed" : strerror(errno));
}

#ifdef __cpuid
// The processor by cpuid, in a thread and after a fork too, and by the auxiliary vector.
static void *identify(void *name)
{
    for (unsigned i = 0, *word = name; i < 3; i++, word += 4)
        __cpuid(0x80000002 + i, word[0], word[1], word[2], word[3]);
    return NULL;
}

static void model(void)
{
    unsigned name[12];
    pthread_t thread;
    int status;
    if (fork())
        exit(wait(&status) < 0 || status != 0);
    MUST(pthread_create(&thread, NULL, identify, name) == 0 && pthread_join(thread, NULL) == 0);
    __builtin_cpu_init();
    printf("%s %d %d %lu\n", (char *)name, !!__builtin_cpu_supports("sse4.2"), !!__builtin_cpu_supports("avx"), getauxval(AT_HWCAP2));
}
#else
// Whether the auxiliary vector has Neon, and what it has beyond Armv8.0.
static void model(void)
{
    unsigned long neon = sizeof(long) == 8 ? 1 << 1 : 1 << 12, plain = sizeof(long) == 8 ? 3 : (1 << 21) - 1;
    printf("%d %lx %lx\n", !!(getauxval(AT_HWCAP) & neon), getauxval(AT_HWCAP) & ~plain, getauxval(AT_HWCAP2));
}
#endif

static void resources(void)
{
    struct sysinfo info;
    struct rlimit files;
    MUST(sysinfo(&info) == 0 && getrlimit(RLIMIT_NOFILE, &files) == 0);
    printf("%llu %ld %lu %ld %d ", (unsigned long long)info.totalram * info.mem_unit >> 20, info.uptime, info.loads[0] * 100 >> 16,
           sysconf(_SC_PHYS_PAGES) >> 8, getpriority(PRIO_PROCESS, 0));
    printf("%d %lu %lu\n", nice(2), files.rlim_cur, files.rlim_max);
}

// A folder's entries have the numbers that every kind of stat gives.
static void disk(void)
{
    struct stat file, folder;
    struct statx extended;
    struct statfs fs;
    struct statfs64 large;
    struct dirent *entry;
    int fd = open("d/f", O_RDONLY);
    DIR *dir = opendir("d");
    MUST(fstat(fd, &file) == 0 && stat("d", &folder) == 0 && statx(AT_FDCWD, "d/f", 0, STATX_BASIC_STATS, &extended) == 0);
    MUST(extended.stx_ino == file.st_ino && makedev(extended.stx_dev_major, extended.stx_dev_minor) == folder.st_dev);
    while ((entry = readdir(dir)) && strcmp(entry->d_name, "f"))
        MUST(strcmp(entry->d_name, ".") || entry->d_ino == folder.st_ino);
    MUST(entry && entry->d_ino == file.st_ino && (long)extended.stx_blocks == file.st_blocks);
#ifdef SYS_stat64
    struct stat64 old;
    MUST(syscall(SYS_stat64, "d/f", &old) == 0 && old.st_ino == file.st_ino && old.st_blocks == file.st_blocks && old.st_size == file.st_size);
#endif
    MUST(statfs("d", &fs) == 0 && fstatfs64(fd, &large) == 0 && fs.f_bavail == large.f_bavail && fs.f_type == large.f_type);
    printf("%ld %ld %ld %lu %x %llu\n", file.st_size, file.st_blocks, folder.st_size, (long)folder.st_nlink, (unsigned)fs.f_type,
           (unsigned long long)large.f_bavail * large.f_frsize >> 30);
}

// Each interface but loopback has the one pair of addresses, by netlink and by ioctl.
static void addresses(void)
{
    struct ifaddrs *list;
    struct ifreq requests[64];
    struct ifconf all = {sizeof requests, {(char *)requests}};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    MUST(getifaddrs(&list) == 0 && ioctl(fd, SIOCGIFCONF, &all) == 0);
    for (; list; list = list->ifa_next) {
        struct sockaddr_ll *link = (void *)list->ifa_addr;
        if (link && link->sll_family == AF_PACKET && link->sll_hatype == ARPHRD_ETHER)
            puts(ether_ntoa((void *)link->sll_addr));
        if (link && link->sll_family == AF_INET)
            puts(inet_ntoa(((struct sockaddr_in *)link)->sin_addr));
    }
    for (struct ifreq *r = requests; (char *)r < all.ifc_buf + all.ifc_len; r++) {
        puts(inet_ntoa(((struct sockaddr_in *)&r->ifr_addr)->sin_addr));
        MUST(ioctl(fd, SIOCGIFADDR, r) == 0 && puts(inet_ntoa(((struct sockaddr_in *)&r->ifr_addr)->sin_addr)) && ioctl(fd, SIOCGIFHWADDR, r) == 0);
        if (r->ifr_hwaddr.sa_family == ARPHRD_ETHER)
            puts(ether_ntoa((void *)r->ifr_hwaddr.sa_data));
    }
}

// The folder through readdir, again after seekdir and rewinddir, and through the old call, a little at a time.
static void list(void)
{
    DIR *dir = opendir(".");
    MUST(dir && readdir(dir) && readdir(dir));
    long start = telldir(dir);
    for (int round = 0; round < 3; round++) {
        for (struct dirent *entry; (entry = readdir(dir));)
            printf("%s ", entry->d_name);
        round == 0 ? seekdir(dir, start) : rewinddir(dir);
        printf("| ");
    }
#ifdef SYS_getdents
    enum { CALL = SYS_getdents, NAME = 2 * sizeof(long) + 2 };
#else
    enum { CALL = SYS_getdents64, NAME = 19 };
#endif
    char buf[40];
    for (int fd = open(".", O_RDONLY), n; (n = syscall(CALL, fd, buf, sizeof buf)) > 0; fd = dup(fd))
        for (int at = 0; at < n; at += *(unsigned short *)(buf + at + 2 * sizeof(long)))
            printf("%s ", buf + at + NAME);
    puts("|");
}

// reach tcp|udp|unix|abstract WHERE [serve]
static void reach(void)
{
    struct sockaddr_in in = {.sin_family = AF_INET, .sin_port = htons(atoi(operands[1])), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un un = {.sun_family = AF_UNIX};
    int ip = strlen(operands[0]) == 3, udp = !strcmp(operands[0], "udp"), abstract = operands[0][0] == 'a';
    strcpy(un.sun_path + abstract, operands[1]);
    struct sockaddr *address = ip ? (void *)&in : (void *)&un;
    socklen_t size = ip ? sizeof in : 2 + abstract + strlen(operands[1]);
    int type = udp ? SOCK_DGRAM : SOCK_STREAM;
    if (operands[2]) {
        int server = socket(address->sa_family, type, 0);
        MUST(bind(server, address, size) == 0 && (udp || listen(server, 1) == 0));
        MUST(!ip || getsockname(server, address, &size) == 0);
    }
    int fd = socket(address->sa_family, type, 0);
    struct msghdr message = {.msg_name = address, .msg_namelen = size, .msg_iov = &(struct iovec){"x", 1}, .msg_iovlen = 1};
    int reached = udp ? (sendto(fd, "x", 1, 0, address, size) == 1) | (sendmsg(fd, &message, 0) == 1) : connect(fd, address, size) == 0;
    puts(reached ? "reached" : "refused");
}

static void ignore(int signal) { (void)signal; }

// Calls that cannot be interrupted stay so, in a hail of signals without SA_RESTART.
static void storm(void)
{
    struct stat st;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    for (int i = 0; i < 1500; i++) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1 + i % 150}}, NULL);
        int fd = open(i % 8 ? "file" : "/tmp/file", O_CREAT | O_WRONLY, 0644);
        MUST(fd >= 0 && fstat(fd, &st) == 0 && fchmod(fd, 0600) == 0 && close(fd) == 0);
        MUST(stat("/tmp/file", &st) == 0 && getuid() == st.st_uid);
    }
    // Nor does a listing lose an entry.
    for (int i = 0; i < 300; i++) {
        int count = 0;
        DIR *dir = opendir("/tmp");
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1 + i % 100}}, NULL);
        for (struct dirent *entry; (entry = readdir(dir));)
            count += !strcmp(entry->d_name, "file");
        MUST(count == 1 && closedir(dir) == 0);
    }
    // One that really blocks is interrupted.
    MUST(mkfifo("fifo", 0600) == 0 && mkfifo("/tmp/fifo", 0600) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    MUST(open("fifo", O_RDONLY) < 0 && errno == EINTR && open("/tmp/fifo", O_WRONLY) < 0 && errno == EINTR);
    puts("ok");
}

static pthread_barrier_t all_started;

static void *work(void *unused)
{
    struct stat st;
    pthread_barrier_wait(&all_started);
    MUST(stat("/tmp", &st) == 0);
    return unused;
}

static void *replace(void *unused)
{
    execl("/bin/echo", "echo", "ok", NULL);
    return unused;
}

static void threads(void)
{
    enum { COUNT = 1000 };
    static pthread_t ids[COUNT];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 16);
    pthread_barrier_init(&all_started, NULL, COUNT);
    for (int i = 0; i < COUNT; i++)
        MUST(pthread_create(&ids[i], &small, work, NULL) == 0);
    for (int i = 0; i < COUNT; i++)
        pthread_join(ids[i], NULL);
    pthread_create(ids, NULL, replace, NULL);
    pause();
}

static void jobs(void)
{
    int status;
    pid_t child = vfork();
    if (child == 0)
        _exit(execl("/bin/false", "false", NULL));
    MUST(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1);
    if ((child = fork()) == 0)
        for (;;)
            access("/tmp/nothing", F_OK);
    for (int i = 0; i < 50; i++) {
        MUST(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
        MUST(kill(child, SIGCONT) == 0 && waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    }
    MUST(kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGTERM);
    puts("ok");
}

// Paths up to PATH_MAX work, and so does a working folder beyond it.
static void deep(void)
{
    char name[200] = {0}, path[4096] = ".";
    struct stat st;
    memset(name, 0xe9, sizeof name - 1);
    while (strlen(path) + sizeof name < sizeof path)
        MUST(mkdir(strcat(strcat(path, "/"), name), 0755) == 0 && stat(path, &st) == 0 && labs(st.st_mtime - time(NULL)) < 3600);
    MUST(chdir(path) == 0 && mkdir(name, 0755) == 0 && chdir(name) == 0);
    MUST(close(creat("file", 0644)) == 0 && chmod("file", 0600) == 0 && stat("file", &st) == 0 && labs(st.st_mtime - time(NULL)) < 3600);
    MUST(symlink("loop", "loop") == 0 && stat("loop", &st) < 0 && errno == ELOOP && open("loop", O_WRONLY) < 0 && errno == ELOOP);
    MUST(stat(NULL + (time(NULL) < 0), &st) < 0 && errno == EFAULT && fstat(99, &st) < 0 && errno == EBADF);
    puts("ok");
}

static void stack(void) { printf("%p\n", __builtin_frame_address(0)); }

static int enter(void *folder) { return chdir(folder); }

static void *enter_in_thread(void *folder) { return (void *)(long)enter(folder); }

static void make_file(const char *name) { MUST(close(open(name, O_CREAT | O_WRONLY, 0644)) == 0); }

// Makes a file after each way in which the path of the working folder can change.
static void moves(void)
{
    static char stack[1 << 16];
    pthread_t thread;
    int status;
    make_file("top");
    MUST(chdir("a") == 0);
    make_file("chdir");
    MUST(fchdir(open("b", O_RDONLY)) == 0);
    make_file("fchdir");
    MUST(pthread_create(&thread, NULL, enter_in_thread, "c") == 0 && pthread_join(thread, NULL) == 0 && usleep(1000) == 0);
    make_file("thread");
    if (!strcmp(operands[0], "shared"))
        MUST(clone(enter, stack + sizeof stack, CLONE_FS | SIGCHLD, "../../../z/b") > 0 && wait(&status) > 0 && status == 0);
    else
        MUST(chdir("..") == 0 && creat("fchdir", 0644) >= 0 && rename("../../a", "../../z") == 0);
    make_file("last");
}

int main(int argc, char **argv)
{
#define TOPIC(name) {#name, name}
    const struct { const char *name; void (*ask)(void); } topics[] = {
        TOPIC(names), TOPIC(days), TOPIC(waits), TOPIC(cpus), TOPIC(ids), TOPIC(list), TOPIC(reach),
        TOPIC(storm), TOPIC(threads), TOPIC(jobs), TOPIC(deep), TOPIC(stack), TOPIC(moves), TOPIC(peers), TOPIC(rights),
        TOPIC(model), TOPIC(resources), TOPIC(disk), TOPIC(addresses),
    };
    operands = argv + 2;
    for (unsigned i = 0; argc > 1 && i < sizeof topics / sizeof *topics; i++)
        if (!strcmp(argv[1], topics[i].name))
            return topics[i].ask(), 0;
    return 2;
}

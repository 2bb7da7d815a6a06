// detours TOPIC repeats calls until they have a detour, and then checks their answers.
// It is built as a static PIE, which puts its code where a shared C library would lie.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MUST(condition) do { if (!(condition)) { printf("line %d: %s: %m\n", __LINE__, #condition); exit(1); } } while (0)

// Each of these makes one call in place, as an inlined wrapper does, and returns
// -9999 if a register, the carry flag or the red zone was not kept.
#define CALL_IN_PLACE(name, number) \
    long name(long, const void *, void *, long); \
    extern const unsigned char name##_site[]; \
    __asm__(".text\n" #name ":\n" \
            "mov %rcx, %r10; mov %rdi, %r8; add %rsi, %r8; add %rdx, %r8; add %r10, %r8\n" \
            "mov %r8, %r9; mov %r8, -8(%rsp); mov %r8, -128(%rsp); stc\n" \
            #name "_site: mov $" #number ", %eax; syscall\n" \
            "jnc 1f; add %rsi, %rdi; add %rdx, %rdi; add %r10, %rdi\n" \
            "cmp %rdi, %r8; jne 1f; cmp %rdi, %r9; jne 1f\n" \
            "cmp %rdi, -8(%rsp); jne 1f; cmp %rdi, -128(%rsp); jne 1f; ret\n" \
            "1: mov $-9999, %rax; ret");
CALL_IN_PLACE(stat_at, 262)
CALL_IN_PLACE(stat_of, 5)
CALL_IN_PLACE(user_id, 102)
CALL_IN_PLACE(group_id, 104)
CALL_IN_PLACE(open_at, 257)
CALL_IN_PLACE(read_link, 89)
CALL_IN_PLACE(may_use, 21)

// As glibc opens a file for itself.
long open_here(const char *, long);
extern const unsigned char open_here_site[];
__asm__(".text\nopen_here: mov %esi, %edx; mov $257, %eax; mov %rdi, %rsi\nopen_here_site: mov $-100, %edi; syscall; ret");

static struct stat st, before, faked;
static int system_file, own_file;
static long user;
static char text[4096];

static void warm_up(void)
{
    user = getauxval(AT_UID);
    system_file = open("/usr/bin/env", O_RDONLY);
    own_file = open("own", O_CREAT | O_WRONLY, 0644);
    unlink("early");
    MUST(stat_at(AT_FDCWD, "/etc/passwd", &faked, 0) == 0);
    MUST(symlink("/usr/bin/tar", "early") == 0 && stat_at(AT_FDCWD, "early", &before, 0) == 0);
    for (int i = 0; i < 20; i++) {
        MUST(stat_at(AT_FDCWD, "/usr/bin/env", &st, 0) == 0 && stat_of(system_file, &st, 0, 0) == 0);
        MUST(user_id(1, "", 0, 2) == user && getuid() == user && fstat(system_file, &st) == 0);
        MUST(open_at(AT_FDCWD, "/usr/none", O_RDONLY, 0) == -ENOENT && may_use((long)"/usr/none", F_OK, 0, 0) == -ENOENT);
        MUST(read_link((long)"/usr/bin", text, (void *)sizeof text, 0) == -EINVAL && open_here("/usr/none", O_RDONLY) == -ENOENT);
    }
}

static int amended(long result) { return result == 0 && st.st_uid == user && labs(st.st_ctime - time(NULL)) < 3600; }

static void check_answers(void)
{
    MUST(amended(stat_at(AT_FDCWD, "own", &st, 0)) && amended(stat_of(own_file, &st, 0, 0)));
    MUST(amended(stat_at(own_file, "", &st, AT_EMPTY_PATH)) && amended(fstat(own_file, &st)));
    MUST(stat_at(AT_FDCWD, "/usr/bin/env", &st, 0) == 0 && st.st_uid != user && st.st_size > 0);
    MUST(stat_at(AT_FDCWD, "/usr/none", &st, 0) == -ENOENT && stat_of(999, &st, 0, 0) == -EBADF);
    MUST(stat_at(AT_FDCWD, NULL, &st, 0) == -EFAULT && stat_at(AT_FDCWD, "/usr", NULL, 0) == -EFAULT);
    MUST(stat_at(AT_FDCWD, "early", &st, 0) == 0 && st.st_uid == before.st_uid && st.st_ctime == before.st_ctime);
    MUST(stat_at(AT_FDCWD, "/etc/ld.so.cache", &st, 0) == 0 && st.st_uid != user);
    MUST(stat_at(AT_FDCWD, "/etc/passwd", &st, 0) == 0 && st.st_uid == faked.st_uid && st.st_ctime == faked.st_ctime);
    MUST(user_id(0, 0, 0, 0) == user);
    // A descriptor that a stub has opened is the system's only until its number is used again.
    long fd = open_at(AT_FDCWD, "/usr/bin/env", O_RDONLY, 0);
    MUST(stat_of(fd, &st, 0, 0) == 0 && st.st_uid != user && stat_at(fd, "", &st, AT_EMPTY_PATH) == 0 && st.st_size > 0);
    MUST(stat_at(fd, "", &st, 0) == -ENOENT && dup2(own_file, fd) == fd && amended(stat_of(fd, &st, 0, 0)) && close(fd) == 0);
    MUST(stat_at(AT_FDCWD, "/usr/bin/sh", &st, 0) == 0 && S_ISREG(st.st_mode) && open("own", O_RDONLY) == fd && close(fd) == 0);
    MUST(stat_at(AT_FDCWD, "/usr/bin/cc", &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(st.st_mode));
}

static void answers(void)
{
    char roundabout[4200] = "/usr/..";
    check_answers();
    MUST(getcwd(roundabout + strlen(roundabout), 4096) && amended(stat_at(AT_FDCWD, strcat(roundabout, "/own"), &st, 0)));
    MUST(symlink("/usr/bin/env", "link") == 0 && amended(stat_at(AT_FDCWD, "link", &st, AT_SYMLINK_NOFOLLOW)));
    MUST(stat_at(AT_FDCWD, "link", &st, 0) == 0 && st.st_uid != user);
    if (fork() == 0) {
        check_answers();
        _exit(0);
    }
    int status;
    MUST(wait(&status) > 0 && status == 0);
}

static int holds(long fd, const char *start)
{
    return fd >= 0 && read(fd, text, sizeof text) > 0 && !strncmp(text, start, strlen(start)) && close(fd) == 0;
}

static void paths(void)
{
    MUST(holds(open_at(AT_FDCWD, "/usr/bin/env", (void *)O_CLOEXEC, 0666), "\177ELF"));
    MUST(holds(open_at(AT_FDCWD, "/usr/bin/sh", O_RDONLY, 0), "\177ELF")); // a link
    MUST(holds(open_at(AT_FDCWD, "/lib64/ld-linux-x86-64.so.2", O_RDONLY, 0), "\177ELF"));
    MUST(holds(open_at(AT_FDCWD, "/etc/ld.so.cache", O_RDONLY, 0), "") && holds(open_at(AT_FDCWD, "/etc/hostname", O_RDONLY, 0), "basalt"));
    MUST(open_at(AT_FDCWD, "/etc/ld.new", (void *)(O_WRONLY | O_CREAT), 0644) < 0 && may_use((long)"/etc/ld", F_OK, 0, 0) == -ENOENT);
    MUST(holds(open_at(AT_FDCWD, "/usr/../proc/sys/kernel/osrelease", O_RDONLY, 0), "3.18"));
    MUST(holds(open_at(AT_FDCWD, "/proc/sys/kernel/osrelease", O_RDONLY, 0), "3.18"));
    MUST(holds(open_here("/usr/bin/env", O_RDONLY), "\177ELF") && holds(open_here("/proc/self/loginuid", O_RDONLY), "4242"));
    MUST(close(open_here("own", O_RDONLY)) == 0 && (*open_here_site == 0xe9) == (*open_at_site == 0xe9));
    MUST(holds(open_at(AT_FDCWD, "/proc/self/loginuid", O_RDONLY, 0), "4242"));
    MUST(holds(open_at(open("/proc/self", O_RDONLY), "status", O_RDONLY, 0), "Name") && strstr(text, "Uid:\t4242"));
    MUST(holds(open_at(open("/usr/bin", O_RDONLY), "env", O_RDONLY, 0), "\177ELF") && open_at(AT_FDCWD, NULL, O_RDONLY, 0) == -EFAULT);
    MUST(open_at(AT_FDCWD, "/usr/bin/env", (void *)O_DIRECTORY, 0) == -ENOTDIR);
    MUST(open_at(AT_FDCWD, "/usr/new", (void *)(O_WRONLY | O_CREAT), 0644) < 0);
    MUST(may_use((long)"/usr/bin/env", (void *)X_OK, 0, 0) == 0 && may_use((long)"/usr/include/stdio.h", (void *)X_OK, 0, 0) == -EACCES);
    MUST(read_link((long)"/usr/bin/sh", text, (void *)2, 0) == 2 && symlink("abc", "/tmp/link") == 0);
    MUST(read_link((long)"/tmp/link", text, (void *)9, 0) == 3 && read_link((long)"/usr/../tmp/link", text, (void *)9, 0) == 3);
    // Paths at the edge of what is mapped.
    char *end = (char *)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
    MUST(mprotect(end, 4096, PROT_NONE) == 0 && may_use((long)end, F_OK, 0, 0) == -EFAULT && may_use(0, F_OK, 0, 0) == -EFAULT);
    MUST(may_use((long)memcpy(end - 2, "/", 2), F_OK, 0, 0) == 0 && may_use((long)memcpy(end - 5, "/usr", 5), F_OK, 0, 0) == 0);
    MUST(may_use((long)memcpy(end - 8, "/usr/bin", 8), F_OK, 0, 0) == -EFAULT);
}

// Prints which of the calls have a detour. Older kernels put the vDSO out of a jump's reach.
static void made(void)
{
    int near = labs((long)getauxval(AT_SYSINFO_EHDR) - (long)user_id_site) < 1L << 30;
    const struct { const char *name; const unsigned char *site; } calls[] = {
        {"getuid", user_id_site}, {"open", open_at_site}, {"stat", stat_at_site}, {"fstat", stat_of_site},
        {"readlink", read_link_site}, {"access", may_use_site},
    };
    printf(near ? "" : "far ");
    for (unsigned i = 0; i < sizeof calls / sizeof *calls; i++)
        if (*calls[i].site == 0xe9)
            printf("%s ", calls[i].name);
}

static volatile sig_atomic_t handled;

static void in_handler(int signal)
{
    struct stat own;
    MUST(stat_at(AT_FDCWD, "own", &own, 0) == 0 && own.st_uid == user && signal == SIGALRM);
    handled++;
}

static void storm(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = in_handler}, NULL);
    for (int i = 0; i < 1000; i++) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1 + i % 40}}, NULL);
        while (handled == i)
            MUST(stat_of(system_file, &st, 0, 0) == 0 && user_id(0, 0, 0, 0) == user);
    }
}

// Only root can become another user.
static void become(void)
{
    long now = setuid(77) == 0 ? 77 : user;
    MUST(user_id(0, 0, 0, 0) == now && getuid() == now);
}

static void filter(void)
{
    struct sock_filter no_statx[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_statx, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, no_statx}) == 0);
    check_answers();
    MUST(execl("/proc/self/exe", "detours", "answers", NULL));
}

static void *idle(void *result) { return result; }

// Once there has been a thread, the C library's calls may be cancelled.
static void threaded(void)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, idle, NULL) == 0 && pthread_join(thread, NULL) == 0);
    for (int i = 0; i < 100; i++)
        MUST(group_id(0, 0, 0, 0) == (long)getauxval(AT_GID) && usleep(100) == 0);
    MUST(*group_id_site != 0xe9);
}

// The kernel turns any call from outside this program's own code into SIGSYS.
static void dispatch(void)
{
    extern const char __ehdr_start[], etext[];
    MUST(prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, __ehdr_start, etext - __ehdr_start, NULL) == 0 || errno == EINVAL); // before Linux 5.11
    MUST(stat_at(AT_FDCWD, "/usr/none", &st, 0) == -ENOENT && open_at(AT_FDCWD, "/usr/none", O_RDONLY, 0) == -ENOENT);
}

int main(int argc, char **argv)
{
    const struct { const char *name; void (*check)(void); } topics[] = {
        {"answers", answers}, {"paths", paths}, {"made", made}, {"storm", storm}, {"become", become}, {"filter", filter},
        {"threaded", threaded}, {"dispatch", dispatch},
    };
    warm_up();
    for (unsigned i = 0; argc == 2 && i < sizeof topics / sizeof *topics; i++)
        if (!strcmp(argv[1], topics[i].name)) {
            topics[i].check();
            return puts("ok") < 0;
        }
    return 2;
}

// Makes the system calls that no ordinary program lets a test choose.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(list) (sizeof(list) / sizeof(*(list)))

// Prints the start of the file, or why it is not open.
static void show(const char *what, long fd) {
  char text[64] = {0};
  if (fd < 0 || read(fd, text, sizeof text - 1) < 0) printf("%s: %s\n", what, strerrorname_np(errno));
  else printf("%s: %s\n", what, text);
}

static int is_secret(int fd) {
  char first = 0;
  int found = fd >= 0 && read(fd, &first, 1) == 1 && first == 'T';
  if (fd >= 0) close(fd);
  return found;
}

static volatile char racing[8] = "okay";

static void *swap_path(void *unused) {
  for (;;) {
    for (int at = 0; at < 4; at++) racing[at] = ".env"[at];
    sched_yield();
    for (int at = 0; at < 4; at++) racing[at] = "okay"[at];
    sched_yield();
  }
  return unused;
}

static void *swap_folders(void *unused) {
  for (;;) renameat2(AT_FDCWD, "one", AT_FDCWD, "two", RENAME_EXCHANGE);
  return unused;
}

// Opens `path` while `swap` runs, and counts what it got.
static int race(void *(*swap)(void *), const char *path, int rounds) {
  pthread_t thread;
  pthread_create(&thread, NULL, swap, NULL);
  int leaked = 0, opened = 0, refused = 0;
  for (int round = 0; round < rounds; round++) {
    int fd = open(path, O_RDONLY);
    opened += fd >= 0;
    refused += fd < 0 && errno == EACCES;
    leaked += is_secret(fd);
  }
  printf("leaked %d, %s\n", leaked, opened && refused ? "raced" : "never raced");
  fflush(stdout);
  _exit(0);
}

static int side_doors(void) {
  char parameters[120] = {0};
  show("io_uring", syscall(SYS_io_uring_setup, 1, parameters));
  struct open_how how = {.flags = O_RDONLY};
  show("openat2", syscall(SYS_openat2, AT_FDCWD, ".env", &how, sizeof how));
  char link[64];
  snprintf(link, sizeof link, "/proc/self/fd/%d", open(".env", O_PATH));
  show("reopened", open(link, O_RDONLY));
  fflush(stdout);
#ifdef __x86_64__
  show("x32", syscall(0x40000000 | SYS_open, ".env", O_RDONLY));
  fflush(stdout);
  char *low = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  int result;
  // A kernel without 32-bit calls ends the process here.
  __asm__ volatile("int $0x80" : "=a"(result) : "a"(5), "b"(strcpy(low, ".env")), "c"(0) : "memory");
  errno = -result;
  show("i386", result);
#endif
  return 0;
}

static long install(struct sock_filter *filter, size_t length, int flags) {
  struct sock_fprog program = {.len = length, .filter = filter};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

// Waits for a line, by when the test has killed the broker or replaced the file.
static int later(void) {
  char link[64];
  snprintf(link, sizeof link, "/proc/self/fd/%d", open(".env", O_PATH));
  printf("%d\n", getppid());
  fflush(stdout);
  if (getchar() == EOF) return 1;
  show("plain", open("okay", O_RDONLY));
  show("by name", open(".env", O_RDONLY));
  show("by descriptor", open(link, O_RDONLY));
  struct sock_filter pass[] = {BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  show("listener", install(pass, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER));
  return 0;
}

// Runs a program where some calls fail.
static int refusing(const int *numbers, size_t count, char **program) {
  struct sock_filter filter[16] = {BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr))};
  size_t length = 1;
  for (size_t at = 0; at < count; at++) {
    filter[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, numbers[at], 0, 1);
    filter[length++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM);
  }
  filter[length++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
  if (install(filter, length, 0) == 0) execvp(program[0], program);
  perror(program[0]);
  return 99;
}

int main(int count, char **words) {
  static const int as_docker[] = {SYS_pidfd_getfd, SYS_unshare, SYS_setns, SYS_mount};
  static const int as_codex[] = {SYS_process_vm_readv};
  static const int as_old_kernel[] = {SYS_landlock_create_ruleset};
  const char *job = count > 1 ? words[1] : "";
  if (!strcmp(job, "as-docker")) return refusing(as_docker, COUNT(as_docker), words + 2);
  if (!strcmp(job, "as-codex")) return refusing(as_codex, COUNT(as_codex), words + 2);
  if (!strcmp(job, "as-old-kernel")) return refusing(as_old_kernel, COUNT(as_old_kernel), words + 2);
  if (!strcmp(job, "race-path")) return race(swap_path, (const char *)racing, 20000);
  if (!strcmp(job, "race-folders")) return race(swap_folders, "one/a.pem", 3000);
  if (!strcmp(job, "side-doors")) return side_doors();
  if (!strcmp(job, "later")) return later();
  if (!strcmp(job, "undumpable")) {
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0) return 1;
    show("undumpable", open("okay", O_RDONLY));
    return 0;
  }
  return 2;
}

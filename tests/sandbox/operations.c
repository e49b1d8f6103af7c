// Does seeded random file operations below the working folder, and prints what came of each.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#define PICK(list) ((list)[pick(sizeof(list) / sizeof(*(list)))])

static unsigned long long state;

static unsigned pick(unsigned count) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (state >> 33) % count;
}

// No name leads upward, so nothing outside the working folder is touched.
static const char *path(char *into) {
  static const char *const names[] = {"a", "b", "c", "d", "a", "b", ".", "\xff", "e f"};
  static const char *const endings[] = {"", "", "", "", "", "", "", "", "", "/", "/."};
  static const char *const parts[] = {"/", "/", "/", "//"};
  static const unsigned depths[] = {0, 0, 0, 1, 1, 2};
  *into = 0;
  if (pick(80) == 0) return into;
  if (pick(80) == 0) return memset(memset(into, 0, 400), 'x', 300);
  if (pick(12) == 0) strcpy(into, "/proc/self/cwd/");
  for (unsigned depth = PICK(depths); depth > 0; depth--) {
    strcat(into, PICK(names));
    strcat(into, PICK(parts));
  }
  strcat(into, PICK(names));
  return strcat(into, PICK(endings));
}

static long open_and_use(int folder, const char *name, int mode) {
  static const int access[] = {O_RDONLY, O_WRONLY, O_RDWR};
  static const int more[] = {0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_TRUNC, O_APPEND, O_NOFOLLOW, O_CLOEXEC};
  int flags = PICK(access) | O_NONBLOCK;
  flags |= PICK(more);
  flags |= PICK(more);
  if (pick(20) == 0) flags = O_TMPFILE | O_RDWR;
  int fd = openat(folder, name, flags, mode);
  printf(" flags %o", flags);
  if (fd < 0) return fd;
  printf(" fd %d/%d/%o", fd, fcntl(fd, F_GETFD), fcntl(fd, F_GETFL) & (O_ACCMODE | O_APPEND | O_NONBLOCK));
  struct stat found;
  if (fstat(fd, &found) == 0 && S_ISREG(found.st_mode)) printf(" wrote %zd", write(fd, "xy", 2));
  if (pick(4) == 0) printf(" fchmod %d", fchmod(fd, mode));
  return close(fd);
}

static long use_socket(const char *name, int binds) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (!*name || strlen(name) > 100 || strchr(name, '\xff')) return 0;
  strcpy(address.sun_path, name);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  struct sockaddr *raw = (struct sockaddr *)&address;
  int result = binds ? bind(fd, raw, sizeof address) : connect(fd, raw, sizeof address), error = errno;
  close(fd);
  errno = error;
  return result;
}

static long operate(unsigned operation, int folder, const char *one, const char *two) {
  // The broker refuses to move a folder that it cannot look into, so each mode lets it.
  static const int modes[] = {0777, 0755, 0755, 0700, 0766, 0744, 0755, 0500};
  static const int masks[] = {022, 077, 0, 027};
  static const int renames[] = {0, 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE};
  int mode = PICK(modes), stays = pick(2) ? AT_SYMLINK_NOFOLLOW : 0;
  struct timespec times[] = {{5, 6}, {7 + pick(9), 8}};
  switch (operation) {
  case 0: case 1: case 2: return open_and_use(folder, one, mode);
  case 3: case 4: return mkdirat(folder, one, mode);
  case 5: case 6: return unlinkat(folder, one, 0);
  case 7: return unlinkat(folder, one, AT_REMOVEDIR);
  case 8: case 9: return renameat2(folder, one, AT_FDCWD, two, PICK(renames));
  case 10: return symlinkat(two, folder, one);
  case 11: return linkat(folder, one, AT_FDCWD, two, stays ? 0 : AT_SYMLINK_FOLLOW);
  case 12: return truncate(one, pick(5));
  case 13: return fchmodat(folder, one, mode, 0);
  case 14: return fchownat(folder, one, getuid(), -1, stays);
  case 15: return utimensat(folder, one, times, stays);
  case 16: return stays ? lsetxattr(one, "user.a", "v", 1, pick(3)) : setxattr(one, "user.a", "v", 1, 0);
  case 17: return removexattr(one, "user.a");
  case 18: return mknodat(folder, one, S_IFIFO | mode, 0);
  case 19: return use_socket(one, stays);
  case 20: return umask(PICK(masks));
  case 21: return rename(one, two);
  default: return rmdir(one);
  }
}

int main(int count, char **words) {
  if (count < 3) return 2;
  state = strtoull(words[1], NULL, 10);
  for (int step = 0, steps = atoi(words[2]); step < steps; step++) {
    char one[512], two[512];
    path(one);
    path(two);
    int folder = pick(6) ? AT_FDCWD : open("a", O_PATH);
    unsigned operation = pick(23);
    printf("%d: %u at %d '%.20s' '%.20s'", step, operation, folder, one, two);
    long result = operate(operation, folder, one, two);
    printf(" -> %s", result < 0 ? strerrorname_np(errno) : "ok");
    struct stat found;
    if (fstatat(folder, one, &found, AT_SYMLINK_NOFOLLOW) == 0) {
      long size = S_ISDIR(found.st_mode) ? 0 : found.st_size, time = found.st_mtime < 99 ? found.st_mtime : 0;
      printf(", mode %o, links %lu, size %ld, time %ld", found.st_mode, (long)found.st_nlink, size, time);
    }
    putchar('\n');
    if (folder >= 0) close(folder);
  }
  return 0;
}

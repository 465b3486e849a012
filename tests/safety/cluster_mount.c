/* Preloaded, it makes each folder named "cluster" act as some mounts of Lustre, NFS and FUSE do.
 * NO_LOCKS and NO_MMAP give the errno with which locks and shared mappings fail there. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool refuses(const char *variable, int file)
{
    const char *number = getenv(variable);
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof(link), "/proc/self/fd/%d", file);
    if (!number || readlink(link, path, sizeof(path) - 1) < 0 || !strstr(path, "/cluster/") ||
        strstr(path, "/.fake"))
        return false;
    errno = (int)strtol(number, NULL, 10);
    return true;
}

int fcntl(int fd, int cmd, ...)
{
    va_list arguments;
    va_start(arguments, cmd);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    bool locks = cmd == F_GETLK || cmd == F_SETLK || cmd == F_SETLKW;
    return locks && refuses("NO_LOCKS", fd) ? -1 : (int)syscall(SYS_fcntl, fd, cmd, argument);
}

int fcntl64(int fd, int cmd, ...) __attribute__((alias("fcntl")));

int flock(int fd, int operation)
{
    return refuses("NO_LOCKS", fd) ? -1 : (int)syscall(SYS_flock, fd, operation);
}

void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
    return flags & MAP_SHARED && refuses("NO_MMAP", fd) ? MAP_FAILED
                                                        : mmap(addr, len, prot, flags, fd, offset);
}

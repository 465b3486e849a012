#include "agent/sites/peek.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

/* A filter of system calls may kill a process for process_vm_readv, but not for reading a file. */
static int memory = -1;

/* The child of a fork must not keep a way into its parent. */
static void close_memory(void)
{
    if (memory >= 0)
        close(memory);
    memory = -1;
}

bool wm_peek_open(void)
{
    static const uintptr_t known = 1;
    pthread_atfork(NULL, NULL, close_memory);
    memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    return wm_peek_word((uintptr_t)&known) == known;
}

size_t wm_peek(void *into, uintptr_t address, size_t size)
{
    ssize_t got = pread(memory, into, size, (off_t)address);
    return got < 0 ? 0 : (size_t)got;
}

uintptr_t wm_peek_word(uintptr_t address)
{
    uintptr_t word;
    return wm_peek(&word, address, sizeof(word)) == sizeof(word) ? word : 0;
}

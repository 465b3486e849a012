/* Linked into every program of a sanitized build. The tests make thousands of short runs, whose
 * main cost would be page faults. */
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGE = 32 << 20
};

static int use_huge_pages(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr + segment->p_filesz;
        size_t zeros = segment->p_memsz - segment->p_filesz;
        if (segment->p_type == PT_LOAD && zeros > LARGE)
            madvise((void *)(start / page * page), zeros, MADV_HUGEPAGE);
    }
    return 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
void __gmon_start__(void);
const char *__asan_default_options(void);

/* Each library calls this before its constructors. Those of NVPerf fill 100 MB of static memory. */
__attribute__((visibility("default"))) void __gmon_start__(void)
{
    dl_iterate_phdr(use_huge_pages, NULL);
}

/* Freed memory is soon used again, and stacks are short. `make test-full` has the usual sizes. */
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "quarantine_size_mb=2:malloc_context_size=4";
}
// NOLINTEND(bugprone-reserved-identifier)

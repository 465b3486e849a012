#include "nvidia/undocumented/trim.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_zero(const char *page, size_t size)
{
    return page[0] == 0 && memcmp(page, page + 1, size - 1) == 0;
}

static void trim_range(uintptr_t from, uintptr_t to)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    char *end = (char *)(to / size * size);
    for (char *page = (char *)((from + size - 1) / size * size); page < end; page += size) {
        char *first = page;
        while (page < end && is_zero(page, size))
            page += size;
        if (page > first)
            madvise(first, (size_t)(page - first), MADV_DONTNEED);
    }
}

static int trim_if_same(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    if (object->dlpi_addr != ((struct link_map *)map)->l_addr)
        return 0;
    /* Only the part that the file does not back: the rest would return to the file's bytes. */
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD)
            trim_range(object->dlpi_addr + segment->p_vaddr + segment->p_filesz,
                       object->dlpi_addr + segment->p_vaddr + segment->p_memsz);
    return 1;
}

void wm_trim_library(void *library)
{
    struct link_map *map;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0)
        dl_iterate_phdr(trim_if_same, map);
}

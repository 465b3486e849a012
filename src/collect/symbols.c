#include "collect/symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/data.h"
#include "base/demangle.h"

#define BELOW_THE_PROGRAM "libcuda.so* libcupti.so* libwarpmeter_inject.so"

struct wm_symbols {
    char *path;
    Elf64_Sym *symbols;
    size_t count;
    char *names;
    size_t names_size;
    struct wm_symbols *next;
};

/* With a NUL after it. NULL where the file ends before it does. */
static void *read_part(int file, uint64_t offset, uint64_t size)
{
    struct stat status;
    if (fstat(file, &status) != 0 || size > (uint64_t)status.st_size)
        return NULL;
    void *bytes = wm_alloc(size + 1, 1);
    if (pread(file, bytes, size, (off_t)offset) == (ssize_t)size)
        return bytes;
    free(bytes);
    return NULL;
}

static void load(struct wm_symbols *library, int file)
{
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof(header), 0) != sizeof(header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    Elf64_Shdr *sections = read_part(file, header.e_shoff, header.e_shnum * sizeof(*sections));
    const Elf64_Shdr *table = NULL;
    for (size_t i = 0; sections && i < header.e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    if (table && table->sh_link < header.e_shnum) {
        library->names_size = sections[table->sh_link].sh_size;
        library->names = read_part(file, sections[table->sh_link].sh_offset, library->names_size);
        library->symbols = read_part(file, table->sh_offset, table->sh_size);
        if (library->names && library->symbols)
            library->count = table->sh_size / sizeof(Elf64_Sym);
    }
    free(sections);
}

static const struct wm_symbols *library_at(struct wm_symbols **cache, const char *path)
{
    for (const struct wm_symbols *library = *cache; library; library = library->next)
        if (strcmp(library->path, path) == 0)
            return library;
    struct wm_symbols *library = wm_alloc(1, sizeof(*library));
    *library = (struct wm_symbols){.path = wm_strdup(path), .next = *cache};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0) {
        load(library, file);
        close(file);
    }
    return *cache = library;
}

char *wm_symbol_at(struct wm_symbols **cache, const char *path, uint64_t address)
{
    if (wm_cell_matches(BELOW_THE_PROGRAM, basename(path)))
        return NULL;
    const struct wm_symbols *library = library_at(cache, path);
    for (size_t i = 0; i < library->count; i++) {
        const Elf64_Sym *symbol = &library->symbols[i];
        if (address - symbol->st_value < symbol->st_size &&
            ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_name < library->names_size)
            return wm_demangle(library->names + symbol->st_name)
                       ?: wm_strdup(library->names + symbol->st_name);
    }
    return wm_format("0x%llx", (unsigned long long)address);
}

void wm_symbols_clear(struct wm_symbols **cache)
{
    for (struct wm_symbols *next; *cache; *cache = next) {
        next = (*cache)->next;
        free((*cache)->path);
        free((*cache)->symbols);
        free((*cache)->names);
        free(*cache);
    }
}

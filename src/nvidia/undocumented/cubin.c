#include "nvidia/undocumented/cubin.h"

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct span {
    const char *data;
    size_t size;
};

/* .nv.callgraph is a list of these, as symbol indexes. Negative ones mark its parts. */
struct edge {
    uint32_t caller;
    uint32_t callee;
};

/* Copies, since a cubin need not be aligned. */
static bool read_item(struct span span, size_t index, void *item, size_t size)
{
    if (index >= span.size / size)
        return false;
    memcpy(item, span.data + index * size, size);
    return true;
}

static struct span part_of(struct span span, uint64_t offset, uint64_t size)
{
    if (offset > span.size || size > span.size - offset)
        return (struct span){"", 0};
    return (struct span){span.data + offset, size};
}

static const char *string_at(struct span strings, size_t offset)
{
    return offset < strings.size && memchr(strings.data + offset, 0, strings.size - offset)
               ? strings.data + offset
               : "";
}

static struct span find_section(struct span file, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!read_item(file, 0, &header, sizeof(header)) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return (struct span){"", 0};
    struct span sections = part_of(file, header.e_shoff, header.e_shnum * sizeof(section));
    if (!read_item(sections, header.e_shstrndx, &section, sizeof(section)))
        return (struct span){"", 0};
    struct span names = part_of(file, section.sh_offset, section.sh_size);
    for (size_t i = 0; read_item(sections, i, &section, sizeof(section)); i++)
        if (strcmp(string_at(names, section.sh_name), name) == 0)
            return part_of(file, section.sh_offset, section.sh_size);
    return (struct span){"", 0};
}

static void spread_to_callers(struct span graph, bool *prints, size_t count)
{
    for (bool changed = true; changed;) {
        changed = false;
        struct edge edge;
        for (size_t i = 0; read_item(graph, i, &edge, sizeof(edge)); i++)
            if (edge.caller < count && edge.callee < count && prints[edge.callee] &&
                !prints[edge.caller])
                changed = prints[edge.caller] = true;
    }
}

void wm_cubin_find_printers(const void *cubin, size_t size, void (*found)(const char *symbol))
{
    struct span file = {cubin, cubin ? size : 0};
    struct span symbols = find_section(file, ".symtab");
    struct span names = find_section(file, ".strtab");
    Elf64_Sym symbol;
    size_t count = symbols.size / sizeof(symbol);
    size_t printf_index = 0;
    while (read_item(symbols, printf_index, &symbol, sizeof(symbol)) &&
           strcmp(string_at(names, symbol.st_name), "vprintf") != 0)
        printf_index++;
    if (printf_index == count)
        return;

    /* With no call graph to go by, any function may print. */
    struct span graph = find_section(file, ".nv.callgraph");
    bool *prints = graph.size ? calloc(count, sizeof(*prints)) : NULL;
    if (prints) {
        prints[printf_index] = true;
        spread_to_callers(graph, prints, count);
    }
    for (size_t i = 0; read_item(symbols, i, &symbol, sizeof(symbol)); i++)
        if (i != printf_index && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
            (!prints || prints[i]))
            found(string_at(names, symbol.st_name));
    free(prints);
}

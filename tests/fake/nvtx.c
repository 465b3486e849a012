/* What NVTX's headers compile into a program, for the calls that the tests make. */
#include "fake/parts.h"

enum {
    CORE_SLOTS = 16,
    START = 5,
    END = 7,
    PUSH = 9,
    POP = 11,
    DOMAINS_MODULE = 5,
    DOMAIN_PUSH = 4,
    DOMAIN_POP = 5,
    DOMAIN_CREATE = 12,
};

static void (*functions[CORE_SLOTS])(void);
static void (*domain_functions[CORE_SLOTS])(void);

static int functions_of(int module, void (****slots)(void), unsigned *count)
{
    static void (**places[CORE_SLOTS])(void);
    for (size_t i = 1; i < CORE_SLOTS; i++)
        places[i] = module == DOMAINS_MODULE ? &domain_functions[i] : &functions[i];
    *slots = places;
    *count = CORE_SLOTS;
    return module == 1 || module == DOMAINS_MODULE;
}

static const void *export_table(uint32_t id)
{
    static const struct {
        size_t size;
        __typeof__(functions_of) *functions_of;
    } callbacks = {sizeof(callbacks), functions_of};
    return id == 1 ? &callbacks : NULL;
}

static bool is_attached(void)
{
    const char *path = getenv("NVTX_INJECTION64_PATH");
    if (path && !functions[PUSH]) {
        void *library = dlopen(path, RTLD_LAZY);
        REQUIRE(library);
        ((int (*)(__typeof__(export_table) *))dlsym(library, "InitializeInjectionNvtx2"))(
            export_table);
    }
    return functions[PUSH];
}

void fake_range_push(const char *name)
{
    if (is_attached())
        ((int (*)(const char *))functions[PUSH])(name);
}

void fake_range_pop(void)
{
    if (is_attached())
        ((int (*)(void))functions[POP])();
}

uint64_t fake_range_start(const char *name)
{
    return is_attached() ? ((uint64_t(*)(const char *))functions[START])(name) : 0;
}

void fake_range_end(uint64_t id)
{
    if (is_attached())
        ((void (*)(uint64_t))functions[END])(id);
}

static void *domain_named(const char *name)
{
    return ((void *(*)(const char *))domain_functions[DOMAIN_CREATE])(name);
}

void fake_domain_push(const char *domain, const char *name)
{
    struct {
        uint32_t before[8];
        int32_t text_type;
        const char *text;
    } event = {.text_type = 1, .text = name};
    if (is_attached())
        ((int (*)(void *, void *))domain_functions[DOMAIN_PUSH])(domain_named(domain), &event);
}

void fake_domain_pop(const char *domain)
{
    if (is_attached())
        ((int (*)(void *))domain_functions[DOMAIN_POP])(domain_named(domain));
}

/* A libFuzzer target for the parsers alone, which runs far faster than fuzz_request. A formula
 * that is written out again must parse to the same text. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/paste.h"
#include "model/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_any_name(void *state, const char *text)
{
    (void)state;
    return strlen(text) % 3 == 0;
}

/* NULL if the text does not parse. */
static char *rewritten(const char *text)
{
    struct wm_problem error = {0};
    struct wm_formula *formula = wm_formula_parse(text, &error);
    wm_problem_clear(&error);
    if (!formula)
        return NULL;
    char *const *inputs = wm_formula_inputs(formula)->items;
    bool unlike;
    free(wm_formula_unit(formula, inputs, &unlike));
    wm_formula_always_divides_by_zero(formula);
    char *result = wm_formula_substitute(formula, inputs);
    wm_formula_free(formula);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Spaces are added in writing out, which must not reach the limit on length. */
    char *list = wm_strndup((const char *)data, size < 2000 ? size : 2000);
    struct wm_items items = {0};
    wm_split_list(list, &(struct wm_name_test){is_any_name, NULL}, &items);
    for (size_t i = 0; i < items.count; i++) {
        char *once = rewritten(items.items[i].text);
        char *twice = once ? rewritten(once) : NULL;
        if (once && (!twice || strcmp(once, twice) != 0))
            abort();
        free(once);
        free(twice);
    }
    wm_items_clear(&items);
    free(list);
    return 0;
}

#include "output/common/forms.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/report/choice.h"
#include "base/strings.h"
#include "base/text.h"
#include "base/units.h"

enum {
    WIDTH_WITHOUT_TERMINAL = 180,
    HANG = 2
};

size_t wm_text_columns(FILE *out)
{
    size_t width = wm_terminal_width(out);
    return width ? width : WIDTH_WITHOUT_TERMINAL;
}

void wm_print_wrapped(FILE *out, size_t width, int indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = wm_vformat(format, arguments);
    va_end(arguments);
    char *printable = wm_printable(line);
    struct wm_strings words = {0};
    wm_strings_split(&words, printable, " ");
    size_t column = (size_t)fprintf(out, "%*s", indent, "");
    for (size_t i = 0; i < words.count; i++) {
        size_t length = wm_text_width(words.items[i]);
        if (i && column + 1 + length > width)
            column = (size_t)fprintf(out, "\n%*s", indent + HANG, "") - 1;
        else if (i)
            column += (size_t)fprintf(out, " ");
        fputs(words.items[i], out);
        column += length;
    }
    fputc('\n', out);
    wm_strings_clear(&words);
    free(printable);
    free(line);
}

json_t *wm_number_to_json(double number)
{
    if (!isfinite(number))
        return json_null();
    return wm_is_whole(number) ? json_integer((json_int_t)number) : json_real(number);
}

json_t *wm_value_to_json(const struct wm_value *value, const char *unit)
{
    json_t *object = json_pack("{so so ss so}", "value",
                               wm_number_to_json(wm_has_number(value->state) ? value->number : NAN),
                               "unit", wm_json_text(unit), "state", wm_state_name(value->state),
                               "coverage", wm_number_to_json(value->coverage));
    json_object_set_new(object, "low", wm_number_to_json(value->has_interval ? value->low : NAN));
    json_object_set_new(object, "high", wm_number_to_json(value->has_interval ? value->high : NAN));
    if (value->state == WM_SUSPECT)
        json_object_set_new(object, "raw", wm_number_to_json(value->number));
    wm_problem_to_json(value->problem ? value->problem
                                      : &(struct wm_problem){.message = (char *)value->remark},
                       object);
    return object;
}

json_t *wm_source_to_json(const struct wm_recording *recording)
{
    static const char *const texts[] = {"chip", "device", "board", "command", "started"};
    static const char *const numbers[] = {"passes", "exit_status", "signal", "files", "ranks"};
    const char *format = wm_recording_info(recording, "format");
    json_t *source = json_pack("{so}", "format", wm_json_text(format ? format : "warpmeter"));
    json_object_set_new(source, "method",
                        json_string(wm_is_sampled(recording) ? "sampled" : "counted"));
    for (size_t i = 0; i < WM_COUNT_OF(texts); i++)
        json_object_set_new(source, texts[i], wm_json_text(wm_recording_info(recording, texts[i])));
    for (size_t i = 0; i < WM_COUNT_OF(numbers); i++) {
        const char *text = wm_recording_info(recording, numbers[i]);
        json_object_set_new(source, numbers[i],
                            text ? json_integer(strtoll(text, NULL, 10)) : json_null());
    }
    return source;
}

void wm_dump_json(FILE *out, const char *before, json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    fprintf(out, "%s%s", before, text);
    free(text);
    json_decref(value);
}

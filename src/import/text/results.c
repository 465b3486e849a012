#include "import/text/results.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

#define ORIGINAL_ADVICE                                                                            \
    "Give the file as the tool wrote it, or save it with decimal points and no thousands "         \
    "separators"

void wm_results_refuse(struct wm_results *results, uint64_t line, const char *format, ...)
{
    if (results->error.reason)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *cause = wm_vformat(format, arguments);
    va_end(arguments);
    wm_fail(&results->error, WM_BAD_FILE, "line %" PRIu64 ": %s", line, cause);
    free(cause);
}

void wm_results_damaged(struct wm_results *results, uint64_t line)
{
    if (!results->damaged_lines)
        results->first_damaged_line = line;
    results->damaged_lines += !results->damaged_lines || line != results->last_damaged_line;
    results->last_damaged_line = line;
}

static const char *or_null(const char *text)
{
    return text && *text ? text : NULL;
}

static int64_t kernel_of(struct wm_builder *builder, const struct wm_result *result)
{
    if (result->is_copy)
        return wm_builder_copy(builder, result->name);
    /* So ncu names a graph that it profiled as a whole. */
    return strcmp(result->name, "graph") == 0 ? wm_builder_graph(builder, result->name)
                                              : wm_builder_kernel(builder, result->name);
}

void wm_results_begin(struct wm_results *results, const struct wm_result *result)
{
    wm_results_end(results);
    results->earlier_value_count =
        results->count && result->pid == results->pid ? results->value_count : 0;
    results->pid = result->pid;
    results->value_count = 0;
    results->count++;
    results->is_open = true;
    results->launches = result->launches;
    results->gpu = result->gpu;
    results->launch = (struct wm_launch){.shape = result->shape, .stream = result->stream};
    wm_columns_next_launch(&results->columns);

    const char *device = or_null(result->device), *capability = or_null(result->capability);
    if (!results->device)
        results->device = wm_strdup(device);
    if (!results->capability)
        results->capability = wm_strdup(capability);
    if (!results->builder)
        return;
    results->launch.kernel = kernel_of(results->builder, result);
    results->launch.context =
        wm_builder_context(results->builder, or_null(result->host), result->pid, result->gpu,
                           device || result->gpu ? device : results->device, capability);
}

void wm_results_end(struct wm_results *results)
{
    if (results->is_open && results->builder)
        wm_ncu_samples_store(
            &results->samples, results->builder, results->gpu,
            wm_builder_add_launches(results->builder, &results->launch, results->launches));
    results->is_open = false;
}

/* nvprof's "Low (1)" is a level from 0 to 10. */
static const char *skip_level_name(const char *text)
{
    static const char *const names[] = {"Idle (", "Low (", "Mid (", "High (", "Max ("};
    for (size_t i = 0; i < WM_COUNT_OF(names); i++)
        if (wm_starts_with(text, names[i]))
            return text + strlen(names[i]);
    return text;
}

static bool is_unit(const char *text)
{
    return strcmp(text, "%") == 0 ||
           (!text[strspn(text, "nmuµμsKMGTPB/")] && strchr("sB", text[strlen(text) - 1]));
}

/* ncu may follow a number with its instances in brackets, and nvprof with its unit. */
static bool read_value(const char *text, struct wm_number *number, const char **unit)
{
    const char *digits = skip_level_name(text);
    if (!wm_read_number(digits, number))
        return false;
    if (!*number->rest || *number->rest == (digits == text ? '(' : ')'))
        return true;
    if (!is_unit(number->rest))
        return false;
    *unit = number->rest;
    return true;
}

static double value_of(struct wm_results *results, const struct wm_parsed_value *reading,
                       const struct wm_number *number, const char *unit)
{
    /* A spreadsheet leaves nvprof's "44.413MB/s" as it is, whatever it does to plain numbers. */
    if (unit == number->rest && !results->notation.groups_thousands)
        return fmin(number->with_point, number->with_comma);
    if (!results->builder) {
        /* ncu's lists, such as "0,1" for the enabled TPCs, have no unit. */
        if (*unit || !results->notation.groups_thousands)
            wm_notation_learn(&results->notation, number, reading->line);
        return isnan(number->with_point) ? number->with_comma : number->with_point;
    }
    double value = wm_notation_value(&results->notation, number);
    if (isnan(value))
        wm_results_refuse(results, reading->line,
                          "\"%.40s\" may be %.15g or %.15g. " ORIGINAL_ADVICE, reading->text,
                          number->with_point, number->with_comma);
    return value;
}

/* In a summary, ncu adds up a metric that its section lists twice, and divides by the launches. */
static double within_bounds(const struct wm_results *results, const struct wm_parsed_value *reading,
                            double average)
{
    struct wm_number least, most;
    if (!results->builder || !reading->least || !wm_read_number(reading->least, &least) ||
        !wm_read_number(reading->most, &most))
        return average;
    double low = wm_notation_value(&results->notation, &least),
           high = wm_notation_value(&results->notation, &most);
    if (!(average > high * (1 + 1e-6)) || low < 0)
        return average;
    return low == high ? high : NAN;
}

/* ncu gives a whole column of the raw page one unit, which suits its largest value. */
static void note_rounding(struct wm_results *results, const struct wm_label *label,
                          const struct wm_text_unit *unit, const struct wm_parsed_value *reading,
                          double value, int decimals)
{
    /* Less is a few sectors, or too short for any kernel. */
    const double least_bytes = 1e3, least_seconds = 1e-6;
    double bound = unit->scale * pow(10, -decimals) / 2;
    bool matters = strcmp(unit->base, "B") == 0
                       ? bound > least_bytes
                       : strcmp(unit->base, "s") == 0 && bound > least_seconds;
    /* From five of its last digit on, it is within a tenth. */
    if (!decimals || !matters || fabs(value) * unit->scale > 9 * bound ||
        label->source != WM_FROM_NCU)
        return;
    if (results->rounded_count++)
        return;
    results->first_rounded =
        wm_format("%s is %s %s on line %" PRIu64 ", which may be up to %s", label->name,
                  reading->text, label->unit, reading->line,
                  wm_format_quantity(value * unit->scale + bound, unit->base).text);
}

static int64_t nanoseconds(double seconds)
{
    return fabs(seconds) < 1e9 ? llround(seconds * 1e9) : 0;
}

void wm_results_add(struct wm_results *results, const struct wm_parsed_value *reading)
{
    struct wm_label label = reading->label;
    struct wm_number number = {0};
    double value = NAN;
    results->value_count++;
    if (strcmp(label.name, "device__attribute_display_name") == 0 && !results->device &&
        !wm_is_absent(reading->text))
        results->device = wm_strdup(or_null(reading->text));
    if (results->builder && label.source == WM_FROM_NCU)
        wm_ncu_samples_add(&results->samples, &label, reading->text, &results->notation);
    if (read_value(reading->text, &number, &label.unit)) {
        value = within_bounds(results, reading, value_of(results, reading, &number, label.unit));
    } else if (wm_is_absent(reading->text)) {
        label.failed = wm_ends_with(reading->text, "nan") || *reading->text == '<';
    } else {
        /* What has a unit is a number or a list of them. A spreadsheet may have made a date of it.
         */
        if (*label.unit && *reading->text && !strpbrk(reading->text, ";(["))
            wm_results_damaged(results, reading->line);
        return;
    }

    const struct wm_text_unit *unit = wm_columns_unit(&results->columns, &label);
    if (!isnan(value) && results->builder)
        note_rounding(results, &label, unit, reading, value, number.decimals);
    value *= unit->scale;
    if (reading->role == WM_ROLE_TOTAL)
        value /= (double)reading->launches;
    if (label.is_time && !isnan(value) && strcmp(unit->base, "s") != 0)
        wm_results_refuse(results, reading->line,
                          "%s has no unit of time. Is the row of units lost?", label.name);
    if (reading->role == WM_ROLE_START) {
        results->launch.start_ns = results->launch.time_ns = nanoseconds(value);
        return;
    }
    if (label.is_time && results->launch.start_ns)
        results->launch.end_ns = results->launch.start_ns + nanoseconds(value);
    wm_columns_put(&results->columns, results->builder, &label, unit, value);
}

void wm_results_start_storing(struct wm_results *results, struct wm_builder *builder)
{
    const struct wm_notation *notation = &results->notation;
    if (notation->point_line && notation->comma_line)
        wm_results_refuse(results, notation->comma_line,
                          "the decimal mark is a comma here, and a point on line %" PRIu64
                          ". " ORIGINAL_ADVICE,
                          notation->point_line);
    wm_builder_set_device(builder, results->device, results->capability);
    wm_columns_declare(&results->columns, builder);
    results->builder = builder;
    results->count = results->damaged_lines = 0;
    results->cut_short = false;
}

void wm_results_store_findings(struct wm_results *results)
{
    struct wm_builder *builder = results->builder;
    if (results->cut_short)
        wm_builder_finding(builder, WM_BAD_FILE,
                           "the file is truncated, or lacks its last line break: only what is "
                           "known to be whole was read");
    if (results->damaged_lines == 1)
        wm_builder_finding(builder, WM_BAD_FILE,
                           "line %" PRIu64
                           " is truncated or damaged: what is not whole was left out",
                           results->first_damaged_line);
    else if (results->damaged_lines)
        wm_builder_finding(builder, WM_BAD_FILE,
                           "%s lines are truncated or damaged, from line %" PRIu64
                           " on: what is not whole was left out",
                           wm_format_count(results->damaged_lines).text,
                           results->first_damaged_line);
    if (results->rounded_count) {
        struct wm_problem finding = {0};
        wm_fail(&finding, WM_NOT_COLLECTED,
                "ncu's large units make 0, or one rough digit, of %s %s: %s",
                wm_format_count(results->rounded_count).text,
                results->rounded_count == 1 ? "value" : "values", results->first_rounded);
        wm_offer_command(&finding, "ncu --print-units base ...",
                         "prints them in full; warpmeter also reads the .ncu-rep");
        wm_writer_add_finding(wm_builder_writer(builder), &finding);
        wm_problem_clear(&finding);
    }
    if (results->columns.overflowed)
        wm_builder_finding(builder, WM_NOT_COLLECTED,
                           "the file has too many metrics, and the later ones were left out");
}

void wm_results_clear(struct wm_results *results)
{
    wm_columns_clear(&results->columns);
    wm_ncu_samples_clear(&results->samples);
    wm_problem_clear(&results->error);
    free(results->first_rounded);
    free(results->device);
    free(results->capability);
    *results = (struct wm_results){0};
}

/* For libFuzzer: any bytes, as a file for the readers of text. Seed it with the folder `files`. */
#include <stdlib.h>
#include <unistd.h>

#include "import/builder/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Creating a recording takes far longer than reading an input, so one serves many. */
static struct wm_builder *shared_builder(void)
{
    static struct wm_builder *builder;
    static unsigned uses;
    if (uses++ % 200)
        return builder;
    struct wm_problem error = {0};
    if (builder) {
        wm_writer_close(wm_builder_writer(builder), &error);
        wm_builder_free(builder);
    }
    char *path = wm_format("warpmeter-fuzz-%d.db", getpid());
    builder =
        wm_builder_create(wm_writer_create_scratch(path, &(struct wm_request){0}, &error), NULL);
    remove(path);
    free(path);
    wm_problem_clear(&error);
    return builder;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    const struct wm_reader *reader = wm_text_readers[0];
    struct wm_input input = {.name = "input",
                             .stream = fmemopen((void *)data, size, "r"),
                             .size = size,
                             .head = (const char *)data,
                             .head_size = size};
    if (reader->recognises(&input)) {
        struct wm_problem error = {0};
        reader->read(&input, shared_builder(), &error);
        wm_problem_clear(&error);
    }
    fclose(input.stream);
    return 0;
}

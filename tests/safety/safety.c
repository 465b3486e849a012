#include "safety/safety.h"

#include "store/reader.h"

int start_afresh(void **state)
{
    unsetenv("NO_LOCKS");
    unsetenv("NO_MMAP");
    unsetenv("LD_PRELOAD");
    run("chmod -R u+w .; rm -rf ./* .*.lock");
    return use_fake_gpu(state);
}

struct wm_writer *begin_recording(const char *path, const char *kernel)
{
    struct wm_writer *writer =
        wm_writer_create(path, &(struct wm_request){0}, &(struct wm_problem){0});
    assert_non_null(writer);
    wm_writer_add_context(writer, &(struct wm_context){.pid = 1});
    if (kernel)
        wm_writer_add_kernel(writer,
                             &(struct wm_kernel){.name = (char *)kernel, .symbol = (char *)kernel});
    return writer;
}

void add_launches(struct wm_writer *writer, int count)
{
    for (int i = 0; i < count; i++)
        wm_writer_add_launch(writer, &(struct wm_launch){.kernel = 1, .context = 1});
    assert_true(wm_writer_commit(writer, &(struct wm_problem){0}));
}

void make_recording(const char *path, const char *kernel, int launches, int status)
{
    struct wm_writer *writer = begin_recording(path, launches ? kernel : NULL);
    add_launches(writer, launches);
    wm_writer_set_info(writer, "exit_status", "%d", status);
    assert_true(wm_writer_close(writer, &(struct wm_problem){0}));
}

const char *kernel_in(const char *path)
{
    static char name[64];
    struct wm_problem error = {0};
    struct wm_recording *recording = wm_recording_open(path, &error);
    snprintf(name, sizeof(name), "%s",
             !recording                ? error.message
             : recording->kernel_count ? recording->kernels[0].name
                                       : "");
    wm_recording_close(recording);
    wm_problem_clear(&error);
    return name;
}

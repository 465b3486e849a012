#include "collect/company.h"

#include <stdlib.h>
#include <string.h>

static void note_device(struct wm_company *company, struct wm_writer *writer,
                        const struct wm_device *device)
{
    json_t *info = wm_device_info(device), *value;
    const char *key;
    if (!company->devices)
        company->devices = json_incref(info);
    json_object_foreach(company->devices, key, value)
    {
        /* One GPU's peaks would give wrong verdicts for another's kernels. */
        if (!json_equal(value, json_object_get(info, key)))
            json_string_set(value, strcmp(key, "device") == 0 ? "several kinds of GPU" : "");
        wm_writer_set_info(writer, key, "%s", json_string_value(value));
    }
    json_decref(info);
}

void wm_company_note_gpu(struct wm_company *company, struct wm_writer *writer,
                         const struct wm_chip_plans *plans, const char *uuid)
{
    for (size_t i = 0; i < plans->device_count; i++)
        if (strcmp(plans->devices[i].uuid, uuid) == 0)
            note_device(company, writer, &plans->devices[i]);
}

void wm_company_look(struct wm_company *company, struct wm_writer *writer, const char *uuid,
                     int own_processes)
{
    size_t known = company->others.names.count;
    wm_others_look(&company->others, uuid, own_processes);
    if (company->others.names.count == known)
        return;
    char *names = wm_strings_join(&company->others.names, ", ");
    wm_writer_set_info(writer, "neighbours", "%s", names);
    free(names);
}

void wm_company_clear(struct wm_company *company)
{
    json_decref(company->devices);
    wm_strings_clear(&company->others.names);
}

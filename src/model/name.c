#include "model/name.h"

#include <string.h>
#include <strings.h>

#include "model/request.h"

bool wm_is_name_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_' || character == '.' ||
           character == ':';
}

bool wm_is_nvidia_name(const char *name)
{
    return strstr(name, "__") != NULL;
}

const char *wm_name_without_group(const char *name)
{
    const char *unit_end = strstr(name, "__");
    const char *dot = unit_end ? memrchr(name, '.', (size_t)(unit_end - name)) : NULL;
    return dot ? dot + 1 : name;
}

const char *wm_name_suffix(const char *name)
{
    return strchrnul(wm_name_without_group(name), '.');
}

char *wm_name_base(const char *name)
{
    return wm_strndup(name, (size_t)(wm_name_suffix(name) - name));
}

const char *wm_name_without_prefix(const char *name)
{
    size_t length = strlen(WM_SAMPLING_PREFIX);
    return strncasecmp(name, WM_SAMPLING_PREFIX, length) == 0 ? name + length : name;
}

char *wm_lower_case(const char *text)
{
    char *lower = wm_strndup(text, strlen(text));
    for (char *at = lower; *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    return lower;
}

/* A report's framing: messages that each follow their length, perhaps compressed as a whole. */
#ifndef WM_IMPORT_NCU_REP_CONTAINER_H
#define WM_IMPORT_NCU_REP_CONTAINER_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

#include "import/builder/reader.h"

struct wm_container;

/* NULL unless the file starts as a report does. The file's header comes next. */
struct wm_container *wm_container_open(const struct wm_input *input);
void wm_container_close(struct wm_container *container);

/* Counts the bytes after decompression. */
uint64_t wm_container_offset(const struct wm_container *container);
/* Whether the file ended inside something that was asked for. */
bool wm_container_is_cut(const struct wm_container *container);
bool wm_container_skip(struct wm_container *container, uint64_t size);

/* Moves past the next message. False at the end of the file. *message is NULL where its type is,
 * or where it is damaged or too large. It lasts until the next call. */
bool wm_container_next(struct wm_container *container, const ProtobufCMessageDescriptor *type,
                       void **message);
/* A message inside the current one, or NULL. It lasts until the next call of either. */
void *wm_container_unpack(struct wm_container *container, const ProtobufCMessageDescriptor *type,
                          ProtobufCBinaryData data);

#endif

/* What data/communication.tsv knows of kernels and libraries that talk to peers. */
#ifndef WM_MODEL_COMMUNICATION_H
#define WM_MODEL_COMMUNICATION_H

#include <stdbool.h>
#include <stddef.h>

/* Takes a kernel's whole name, and that without its scope and parameters. */
bool wm_kernel_communicates(const char *name, const char *bare_name);
/* As wm_orders.peer_domains. */
void wm_communication_domains(char *text, size_t size);

#endif

/* What data/communication.tsv knows of kernels and libraries that talk to peers. */
#ifndef WM_MODEL_COMMUNICATION_H
#define WM_MODEL_COMMUNICATION_H

#include <stdbool.h>
#include <stddef.h>

bool wm_kernel_communicates(const char *name);
/* The libraries' NVTX domains, each followed by a newline. */
void wm_communication_domains(char *text, size_t size);

#endif

/* What the driver tells of a GPU. */
#ifndef WM_NVIDIA_API_ATTRIBUTES_H
#define WM_NVIDIA_API_ATTRIBUTES_H

#include <stdbool.h>

/* What tells apart the MIG instances of a GPU, which share its PCI address. */
struct wm_mig_identity {
    bool is_instance;
    unsigned gpu_instance;
    unsigned compute_instance;
};

/* What the driver does not tell is 0. The clocks are the peak ones. */
struct wm_gpu_attributes {
    int major;
    int minor;
    int sm_count;
    int sm_clock_khz;
    int memory_clock_khz;
    int memory_bus_bits;
    int max_threads_per_sm;
    int l2_bytes;
    /* It shares the host's memory, as on a Jetson. */
    int integrated;
    int pci_domain;
    int pci_bus;
    int pci_device;
    int uses_mps;
};

#endif

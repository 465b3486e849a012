/* Gives back memory that a library has filled with zeroes. Uses only libc. */
#ifndef WM_NVIDIA_UNDOCUMENTED_TRIM_H
#define WM_NVIDIA_UNDOCUMENTED_TRIM_H

/* The pages still read as zeroes. No other thread may be using the library. */
void wm_trim_library(void *library);

#endif

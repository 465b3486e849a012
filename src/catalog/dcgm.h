/* DCGM's names for the portable metrics, from data/dcgm_fields.tsv. */
#ifndef WM_CATALOG_DCGM_H
#define WM_CATALOG_DCGM_H

/* The portable name of a field's full or short name, in any letter case; else NULL. */
const char *wm_portable_of_dcgm(const char *name);
/* The full name of the field with this number, or NULL. */
const char *wm_dcgm_field_numbered(const char *digits);
/* The field whose full name is a few edits away, or NULL. */
const char *wm_dcgm_field_near(const char *lower_case_name);

#endif

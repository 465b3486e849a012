#include "model/loss.h"

#include "base/data.h"

const char *wm_loss_name(enum wm_loss_kind kind)
{
    return wm_table_cell(wm_data(WM_DATA_LOSSES), kind, "name");
}

const char *wm_loss_words(enum wm_loss_kind kind)
{
    return wm_table_cell(wm_data(WM_DATA_LOSSES), kind, "words");
}

const char *wm_loss_advice(enum wm_loss_kind kind)
{
    return wm_table_cell(wm_data(WM_DATA_LOSSES), kind, "advice");
}

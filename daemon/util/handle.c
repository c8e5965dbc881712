#include "daemon/util/handle.h"

#include <glib.h>
#include <uv.h>

static void on_closed(uv_handle_t *handle)
{
    g_free(handle);
}

void handle_free(void *handle)
{
    uv_close(handle, on_closed);
}

/* For libuv's handles that were allocated apart, so that their owner can be freed at once. */
#pragma once

/* Closes the handle now, and gives it to g_free once the loop has let go of it. */
void handle_free(void *handle);

/* Runs errands that are too slow for the loop, such as a durable write, one at a time and in order.
 * It has a thread only while it has an errand. All of these are for the loop's thread. */
#pragma once

#include <uv.h>

typedef struct Clerk Clerk;

/* An errand begins only after the one before has been finished. */
typedef struct {
    void (*work)(void *data);   /* off the loop */
    void (*finish)(void *data); /* then on it */
    void *data;
} Errand;

/* Sends `wake` when clerk_poll has something to do. */
Clerk *clerk_new(uv_async_t *wake);

/* The same, but its thread gives way to the others. */
Clerk *clerk_new_lowly(uv_async_t *wake);

/* Drains it first. */
void clerk_free(Clerk *clerk);

/* Never finishes the errand before it returns. */
void clerk_send(Clerk *clerk, Errand errand);

void clerk_poll(Clerk *clerk);

/* Waits until every errand has been finished. */
void clerk_drain(Clerk *clerk);

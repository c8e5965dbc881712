#include "daemon/webhook/attachments.h"

/* Some ten megabytes of 1080p. */
enum { MAX_ATTACHMENTS = 32 };

static void attachment_free(void *attachment)
{
    event_release(((Attachment *)attachment)->event);
    g_free(attachment);
}

void attachments_add(GQueue *attachments, Event *event)
{
    Attachment attachment = {event_keep(event), .arrivals = 1};
    g_queue_push_tail(attachments, g_memdup2(&attachment, sizeof attachment));
    if (attachments->length > MAX_ATTACHMENTS)
        attachment_free(g_queue_pop_head(attachments));
}

void attachments_join(GQueue *attachments, const Event *event)
{
    for (GList *link = attachments->tail; link; link = link->prev) {
        Attachment *attachment = link->data;
        if (attachment->event->camera == event->camera &&
            attachment->event->label == event->label) {
            attachment->arrivals++;
            return;
        }
    }
}

Attachment *attachments_find(const GQueue *attachments, const json_t *message)
{
    const char *type = json_string_value(json_object_get(message, "type"));
    const char *id = json_string_value(json_object_get(json_object_get(message, "event"), "id"));
    if (!id || !g_str_equal(type, EVENT_CHANGE_NAMES[EVENT_NEW]))
        return NULL;
    for (GList *link = attachments->head; link; link = link->next) {
        Attachment *attachment = link->data;
        if (g_str_equal(attachment->event->id, id))
            return attachment;
    }
    return NULL;
}

void attachments_remove(GQueue *attachments, Attachment *attachment)
{
    if (g_queue_remove(attachments, attachment))
        attachment_free(attachment);
}

void attachments_clear(GQueue *attachments)
{
    g_queue_clear_full(attachments, attachment_free);
}

#include "daemon/api/export.h"

#include "daemon/camera/notebook.h"

typedef struct {
    CameraRecords records; /* the fleet drains the clerk before any camera leaves */
    int version;           /* live when it was asked for */
    Exchange *exchange;
    Reply reply;
} Export;

static void pack(void *data)
{
    Export *export = data;
    Packed file;
    Error error;
    if (notebook_export(export->records.folder, export->records.model, export->version, &file,
                        &error))
        export->reply =
            reply_bytes("application/octet-stream",
                        g_bytes_new_with_free_func(file.bytes, file.size, free, file.bytes));
    else
        export->reply = reply_error(MHD_HTTP_CONFLICT, "nothing_to_export", "%s", error.message);
}

static void answer(void *data)
{
    Export *export = data;
    exchange_answer(export->exchange, export->reply);
    g_free(export);
}

Reply export_camera(const Request *request, Fleet *fleet, Camera *camera)
{
    Export export = {.records = camera_records(camera),
                     .version = camera_status(camera).model_version,
                     .exchange = request->exchange};
    Reply later = reply_later(request);
    clerk_send(fleet_clerk(fleet), (Errand){pack, answer, g_memdup2(&export, sizeof export)});
    return later;
}

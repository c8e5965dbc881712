#include "daemon/api/drawing.h"

#include "daemon/api/handler.h"

typedef struct {
    Camera *camera; /* the fleet drains the clerk before any camera leaves */
    GArray *drawn;
    Exchange *exchange;
    bool stored;
    Error error;
} Drawing;

Reply drawing_show(const Camera *camera)
{
    json_t *body = zones_to_json(camera_zoning(camera)->all);
    json_object_set_new(body, "camera", json_string(camera_name(camera)));
    return reply_ok(body);
}

static void store(void *data)
{
    Drawing *drawing = data;
    drawing->stored = zoning_store(camera_zoning(drawing->camera), drawing->drawn, &drawing->error);
}

static void finish(void *data)
{
    g_autofree Drawing *drawing = data;
    if (drawing->stored) {
        camera_draw_zones(drawing->camera, drawing->drawn);
        exchange_answer(drawing->exchange, drawing_show(drawing->camera));
    } else {
        g_array_unref(drawing->drawn);
        exchange_answer(drawing->exchange, not_stored(&drawing->error));
    }
}

Reply drawing_replace(const Request *request, Fleet *fleet, Camera *camera, GArray *drawn)
{
    Drawing drawing = {camera, drawn, .exchange = request->exchange};
    Reply later = reply_later(request);
    clerk_send(fleet_clerk(fleet), (Errand){store, finish, g_memdup2(&drawing, sizeof drawing)});
    return later;
}

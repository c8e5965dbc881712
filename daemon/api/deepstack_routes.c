#include "daemon/api/deepstack_routes.h"

#include <math.h>

#include "config/number.h"
#include "daemon/api/handler.h"

enum { MAX_PREDICTIONS = 20 }; /* all that Frigate has room for */

/* Recorders apply their own threshold, and Frigate reads nothing below this. */
static const double DEFAULT_MIN_CONFIDENCE = 0.4;

typedef struct {
    Exchange *exchange;
    double min_confidence;
} Order;

json_t *deepstack_reword(const json_t *failure)
{
    return json_pack("{sb sO s[]}", "success", false, "error",
                     json_object_get(json_object_get(failure, "error"), "message"), "predictions");
}

static int pixel(float position, int side)
{
    return CLAMP((int)lroundf(position), 0, side);
}

static json_t *prediction_to_json(const Inspection *inspection, const Detection *detection)
{
    Box box = detection->box;
    // clang-format off
    return json_pack("{ss so si si si si}",
        "label", inspection->label,
        "confidence", confidence_to_json(detection->confidence),
        "x_min", pixel(box.x, inspection->width),
        "y_min", pixel(box.y, inspection->height),
        "x_max", pixel(box.x + box.w, inspection->width),
        "y_max", pixel(box.y + box.h, inspection->height));
    // clang-format on
}

static Reply reply_of(const Inspection *inspection, double min_confidence)
{
    if (inspection->outcome == INSPECTION_REFUSED)
        return bad_request(&inspection->error);
    if (inspection->outcome == INSPECTION_FAILED)
        return reply_error(MHD_HTTP_INTERNAL_SERVER_ERROR, "failed", "%s",
                           inspection->error.message);
    json_t *list = json_array();
    for (int i = 0; i < MIN(inspection->count, MAX_PREDICTIONS); i++) {
        if (confidence_as_written(inspection->detections[i].confidence) >= min_confidence)
            json_array_append_new(list, prediction_to_json(inspection, &inspection->detections[i]));
    }
    return reply_ok(json_pack("{sb so}", "success", true, "predictions", list));
}

static void answer(void *data, const Inspection *inspection)
{
    Order *order = data;
    exchange_answer(order->exchange, reply_of(inspection, order->min_confidence));
    g_free(order);
}

Reply post_detection(const Request *request)
{
    const GString *image = form_field(request->form, "image");
    if (!image)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "the form has no field image");
    const GString *wish = form_field(request->form, "min_confidence");
    double min_confidence = DEFAULT_MIN_CONFIDENCE;
    Error error;
    if (wish && !number_parse_real(wish->str, 0, 1, &min_confidence, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "min_confidence: %s",
                           error.message);

    g_autoptr(GBytes) file = g_bytes_new(image->str, image->len);
    Order *order = g_new(Order, 1);
    *order = (Order){request->exchange, min_confidence};
    if (inspector_submit(services_of(request)->inspector, file, answer, order))
        return reply_later(request);
    g_free(order);
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "overloaded",
                       "%d pictures are waiting already; try again", INSPECTOR_MAX_WAITING);
}

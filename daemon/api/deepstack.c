#include "daemon/api/deepstack.h"

#include <math.h>

#include "base/files.h"
#include "config/number.h"
#include "daemon/api/request_util.h"
#include "daemon/util/work_queue.h"
#include "media/image/image.h"
#include "pipeline/pipeline.h"

/* The scratch memory of a larger picture is given back. */
enum { USUAL_PIXELS = 1920 * 1080 };

struct ImageDetector {
    WorkQueue *work_queue;
    int waiting;
    atomic_bool stopping; /* set by the loop while the work queue works */

    /* The work queue's. */
    Model *model;
    Pipeline *pipeline;
    Scanner *scanner;
};

typedef struct {
    ImageDetector *image_detector;
    GBytes *file;
    InspectionDone *done;
    void *data;
    ImageResult inspection;
} ImageRequest;

static bool equip(ImageDetector *image_detector, Error *error)
{
    static const PipelineSettings IMAGE_SETTINGS = {
        .scene_learner = {.method = METHOD_SCENE, .committee_kind = DEFAULT_COMMITTEE},
        .min_height = DEFAULT_MIN_HEIGHT,
        .verify = DEFAULT_VERIFY,
    };
    if (!image_detector->model) {
        g_autofree char *path = default_model_path();
        image_detector->model = model_load(path, error);
    }
    if (image_detector->model && !image_detector->pipeline)
        image_detector->pipeline = pipeline_new(image_detector->model, &IMAGE_SETTINGS, error);
    if (!image_detector->pipeline)
        return false;
    if (!image_detector->scanner)
        image_detector->scanner = scanner_new();
    return image_detector->scanner || error_no_memory(error);
}

/* The detections stay the pipeline's, which the work queue leaves alone until the job is finished.
 */
static void inspect(ImageDetector *image_detector, const Frame *frame, ImageResult *inspection)
{
    FrameAnalysis analysis;
    if (equip(image_detector, &inspection->error) &&
        pipeline_process(image_detector->pipeline, image_detector->scanner, frame, 0, false,
                         &analysis, &inspection->error))
        *inspection = (ImageResult){INSPECTED,
                                    .width = frame->y.width,
                                    .height = frame->y.height,
                                    .label = image_detector->model->label,
                                    .detections = analysis.detections,
                                    .count = analysis.count};
    if (frame->y.width * frame->y.height > USUAL_PIXELS)
        g_clear_pointer(&image_detector->scanner, scanner_free);
}

static void work(void *data)
{
    ImageRequest *job = data;
    ImageResult *inspection = &job->inspection;
    if (atomic_load(&job->image_detector->stopping)) {
        error_set(&inspection->error, "egret is stopping");
        return;
    }
    Image *picture = image_decode(job->file, IMAGE_DETECTOR_MAX_PIXELS, &inspection->error);
    if (picture)
        inspect(job->image_detector, image_frame(picture), inspection);
    else
        inspection->outcome = INSPECTION_REFUSED;
    image_free(picture);
}

static void finish(void *data)
{
    ImageRequest *job = data;
    job->image_detector->waiting--;
    job->done(job->data, &job->inspection);
    g_bytes_unref(job->file);
    g_free(job);
}

bool image_detector_submit(ImageDetector *image_detector, GBytes *file, InspectionDone *done,
                           void *data)
{
    if (image_detector->waiting == IMAGE_DETECTOR_MAX_WAITING)
        return false;
    image_detector->waiting++;
    ImageRequest *job = g_new(ImageRequest, 1);
    *job = (ImageRequest){
        image_detector, g_bytes_ref(file), done, data, {.outcome = INSPECTION_FAILED}};
    work_queue_send(image_detector->work_queue, (Job){work, finish, job});
    return true;
}

ImageDetector *image_detector_new(uv_async_t *wake)
{
    ImageDetector *image_detector = g_new0(ImageDetector, 1);
    image_detector->work_queue = work_queue_new_low_priority(wake);
    return image_detector;
}

void image_detector_poll(ImageDetector *image_detector)
{
    work_queue_poll(image_detector->work_queue);
}

void image_detector_free(ImageDetector *image_detector)
{
    atomic_store(&image_detector->stopping, true);
    work_queue_free(image_detector->work_queue);
    scanner_free(image_detector->scanner);
    pipeline_free(image_detector->pipeline);
    model_free(image_detector->model);
    g_free(image_detector);
}

enum { MAX_PREDICTIONS = 20 }; /* all that Frigate has room for */

/* Recorders apply their own threshold, and Frigate reads nothing below this. */
static const double DEFAULT_MIN_CONFIDENCE = 0.4;

typedef struct {
    Exchange *exchange;
    double min_confidence;
} Order;

json_t *deepstack_format_error(const json_t *failure)
{
    return json_pack("{sb sO s[]}", "success", false, "error",
                     json_object_get(json_object_get(failure, "error"), "message"), "predictions");
}

static int pixel(float position, int side)
{
    return CLAMP((int)lroundf(position), 0, side);
}

static json_t *prediction_to_json(const ImageResult *inspection, const Detection *detection)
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

static Reply reply_of(const ImageResult *inspection, double min_confidence)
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

static void answer(void *data, const ImageResult *inspection)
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
    if (image_detector_submit(services_of(request)->image_detector, file, answer, order))
        return reply_later(request);
    g_free(order);
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "overloaded",
                       "%d pictures are waiting already; try again", IMAGE_DETECTOR_MAX_WAITING);
}

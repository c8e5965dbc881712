#include "daemon/api/deepstack.h"

#include <math.h>

#include "base/files.h"
#include "config/number.h"
#include "daemon/api/request_util.h"
#include "media/image/image.h"
#include "pipeline/pipeline.h"

enum {
    MAX_PIXELS = 4096 * 4096,
    USUAL_PIXELS = 1920 * 1080, /* the scratch memory of a larger image is given back */
    MAX_WAITING = 16,
    MAX_PREDICTIONS = 20, /* all that Frigate has room for */
};

/* Recorders apply their own threshold, and Frigate reads nothing below this. */
static const double DEFAULT_MIN_CONFIDENCE = 0.4;

/* DeepStack reports every class, and its clients choose. These are the ones that recorders act on.
 */
static const char *const USUAL_LABELS[] = {"bicycle", "car",  "motorcycle", "bus", "truck",
                                           "boat",    "bird", "cat",        "dog", "horse",
                                           "sheep",   "cow",  "bear"};

typedef struct {
    Deepstack *deepstack;
    Network *teacher;
    char *labels;
} DetectorSettings;

struct Deepstack {
    WorkQueue *work_queue;
    int waiting;
    atomic_bool stopping; /* set by the loop while the work queue works */

    /* The work queue's. */
    DetectorSettings settings;
    Model *model;
    Pipeline *pipeline;
    Scanner *scanner;
};

typedef struct {
    Deepstack *deepstack;
    Exchange *exchange;
    GBytes *file;
    double min_confidence;
    bool teacher_is_hung;
    Reply reply;
} DetectionJob;

/* ---- On the work queue's thread ---- */

static bool load_detector(Deepstack *deepstack, Error *error)
{
    const PipelineSettings settings = {
        .scene_learner = {.method = METHOD_SCENE, .committee_kind = DEFAULT_COMMITTEE},
        .min_height = DEFAULT_MIN_HEIGHT,
        .min_height_is_default = true,
        .verify = DEFAULT_VERIFY,
        .teacher = deepstack->settings.teacher,
        .labels = deepstack->settings.labels,
    };
    if (!deepstack->model) {
        g_autofree char *path = choose_model_path(NULL, error);
        deepstack->model = path ? model_load(path, error) : NULL;
    }
    if (deepstack->model && !deepstack->pipeline)
        deepstack->pipeline = pipeline_new(deepstack->model, &settings, error);
    if (!deepstack->pipeline)
        return false;
    if (!deepstack->scanner)
        deepstack->scanner = scanner_new();
    return deepstack->scanner || error_no_memory(error);
}

/* Exchanges the settings for those in force. */
static void swap_settings(void *data)
{
    DetectorSettings *settings = data, old = settings->deepstack->settings;
    if (settings->teacher != old.teacher || g_strcmp0(settings->labels, old.labels) != 0)
        g_clear_pointer(&settings->deepstack->pipeline, pipeline_free);
    settings->deepstack->settings = *settings;
    *settings = old;
}

static int pixel(float position, int side)
{
    return CLAMP((int)lroundf(position), 0, side);
}

static json_t *prediction_to_json(const Detection *detection, const Plane *luma)
{
    Box box = detection->box;
    // clang-format off
    return json_pack("{ss so si si si si}",
        "label", detection->label,
        "confidence", confidence_to_json(detection->confidence),
        "x_min", pixel(box.x, luma->width),
        "y_min", pixel(box.y, luma->height),
        "x_max", pixel(box.x + box.w, luma->width),
        "y_max", pixel(box.y + box.h, luma->height));
    // clang-format on
}

static Reply failed(const char *message)
{
    return reply_error(MHD_HTTP_INTERNAL_SERVER_ERROR, "failed", "%s", message);
}

/* If the teacher fails, the cascade answers alone. */
static bool analyse(Deepstack *deepstack, const Frame *frame, bool ask, FrameAnalysis *analysis,
                    Error *error)
{
    Pipeline *pipeline = deepstack->pipeline;
    if (ask && pipeline_query_slot(pipeline) &&
        pipeline_process(pipeline, deepstack->scanner, frame, 0, false, analysis, error) &&
        pipeline_ask_teacher(pipeline, frame, analysis, error))
        return true;
    return pipeline_process(pipeline, deepstack->scanner, frame, 0, false, analysis, error);
}

static Reply detect(const DetectionJob *job, const Frame *frame)
{
    FrameAnalysis analysis;
    Error error;
    if (!load_detector(job->deepstack, &error) ||
        !analyse(job->deepstack, frame, !job->teacher_is_hung, &analysis, &error))
        return failed(error.message);
    json_t *list = json_array();
    for (int i = 0; i < MIN(analysis.count, MAX_PREDICTIONS); i++) {
        const Detection *detection = &analysis.detections[i];
        if (confidence_as_written(detection->confidence) >= job->min_confidence)
            json_array_append_new(list, prediction_to_json(detection, &frame->y));
    }
    return reply_ok(json_pack("{sb so}", "success", true, "predictions", list));
}

static void work(void *data)
{
    DetectionJob *job = data;
    if (atomic_load(&job->deepstack->stopping)) {
        job->reply = failed("egret is stopping");
        return;
    }
    Error error;
    Image *image = image_decode(job->file, MAX_PIXELS, &error);
    const Frame *frame = image ? image_frame(image) : NULL;
    job->reply = frame ? detect(job, frame) : bad_request(&error);
    if (frame && frame->y.width * frame->y.height > USUAL_PIXELS)
        g_clear_pointer(&job->deepstack->scanner, scanner_free);
    image_free(image);
}

/* ---- On the loop ---- */

static void finish(void *data)
{
    g_autofree DetectionJob *job = data;
    job->deepstack->waiting--;
    exchange_answer(job->exchange, job->reply);
    g_bytes_unref(job->file);
}

Reply post_detection(const Request *request)
{
    const GString *image = form_field(request->form, "image");
    if (!image)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "the form has no field image");
    const GString *text = form_field(request->form, "min_confidence");
    double min_confidence = DEFAULT_MIN_CONFIDENCE;
    Error error;
    if (text && !number_parse_real(text->str, 0, 1, &min_confidence, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "min_confidence: %s",
                           error.message);
    Deepstack *deepstack = request_context(request)->deepstack;
    if (deepstack->waiting == MAX_WAITING)
        return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "overloaded",
                           "%d pictures are waiting already; try again", MAX_WAITING);

    deepstack->waiting++;
    DetectionJob job = {deepstack, request->exchange, g_bytes_new(image->str, image->len),
                        .min_confidence = min_confidence};
    job.teacher_is_hung =
        teacher_service_status(request_context(request)->teacher).state == TEACHER_HUNG;
    work_queue_send(deepstack->work_queue, (Job){work, finish, g_memdup2(&job, sizeof job)});
    return reply_later(request);
}

Reply post_other_model(const Request *request G_GNUC_UNUSED)
{
    return reply_error(MHD_HTTP_NOT_FOUND, "not_found",
                       "egret has no custom, face or scene models; use /v1/vision/detection");
}

json_t *deepstack_format_error(const char *message)
{
    return json_pack("{sb so s[]}", "success", false, "error", text_or_null(message),
                     "predictions");
}

Deepstack *deepstack_new(WorkQueue *work_queue)
{
    Deepstack *deepstack = g_new0(Deepstack, 1);
    deepstack->work_queue = work_queue;
    return deepstack;
}

static void clear_settings(DetectorSettings *settings)
{
    network_release(settings->teacher);
    g_free(settings->labels);
}

static void free_settings(void *settings)
{
    clear_settings(settings);
    g_free(settings);
}

static char *usual_labels(const Network *teacher)
{
    GString *list = g_string_new("person");
    for (size_t i = 0; teacher && i < G_N_ELEMENTS(USUAL_LABELS); i++) {
        if (g_strv_contains(network_classes(teacher), USUAL_LABELS[i]))
            g_string_append_printf(list, ",%s", USUAL_LABELS[i]);
    }
    return g_string_free(list, false);
}

void deepstack_configure(Deepstack *deepstack, Network *teacher, const char *labels)
{
    DetectorSettings settings = {deepstack, network_keep(teacher),
                                 labels ? g_strdup(labels) : usual_labels(teacher)};
    work_queue_send(deepstack->work_queue,
                    (Job){swap_settings, free_settings, g_memdup2(&settings, sizeof settings)});
}

void deepstack_free(Deepstack *deepstack)
{
    atomic_store(&deepstack->stopping, true);
    work_queue_drain(deepstack->work_queue);
    scanner_free(deepstack->scanner);
    pipeline_free(deepstack->pipeline);
    clear_settings(&deepstack->settings);
    model_free(deepstack->model);
    g_free(deepstack);
}

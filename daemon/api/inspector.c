#include "daemon/api/inspector.h"

#include "daemon/camera/pipeline.h"
#include "daemon/clerk.h"
#include "daemon/default_model.h"
#include "daemon/ingest/picture.h"

/* The scratch memory of a larger picture is given back. */
enum { USUAL_PIXELS = 1920 * 1080 };

struct Inspector {
    Clerk *clerk;
    int waiting;
    atomic_bool stopping; /* set by the loop while the clerk works */

    /* The clerk's. */
    Model *model;
    Pipeline *pipeline;
    Scanner *scanner;
};

typedef struct {
    Inspector *inspector;
    GBytes *file;
    InspectionDone *done;
    void *data;
    Inspection inspection;
} Job;

static bool equip(Inspector *inspector, Error *error)
{
    static const PipelineSettings SETTINGS = {
        .tutor = {.method = METHOD_SCENE, .seating = DEFAULT_SEATING},
        .min_height = DEFAULT_MIN_HEIGHT,
        .verify = DEFAULT_VERIFY,
    };
    if (!inspector->model) {
        g_autofree char *path = default_model_path();
        inspector->model = model_load(path, error);
    }
    if (inspector->model && !inspector->pipeline)
        inspector->pipeline = pipeline_new(inspector->model, &SETTINGS, error);
    if (!inspector->pipeline)
        return false;
    if (!inspector->scanner)
        inspector->scanner = scanner_new();
    return inspector->scanner || error_no_memory(error);
}

/* The detections stay the pipeline's, which the clerk leaves alone until the job is finished. */
static void inspect(Inspector *inspector, const Frame *frame, Inspection *inspection)
{
    Findings findings;
    if (equip(inspector, &inspection->error) &&
        pipeline_process(inspector->pipeline, inspector->scanner, frame, 0, false, &findings,
                         &inspection->error))
        *inspection = (Inspection){INSPECTED,
                                   .width = frame->y.width,
                                   .height = frame->y.height,
                                   .label = inspector->model->label,
                                   .detections = findings.detections,
                                   .count = findings.count};
    if (frame->y.width * frame->y.height > USUAL_PIXELS)
        g_clear_pointer(&inspector->scanner, scanner_free);
}

static void work(void *data)
{
    Job *job = data;
    Inspection *inspection = &job->inspection;
    if (atomic_load(&job->inspector->stopping)) {
        error_set(&inspection->error, "egret is stopping");
        return;
    }
    Picture *picture = picture_decode(job->file, INSPECTOR_MAX_PIXELS, &inspection->error);
    if (picture)
        inspect(job->inspector, picture_frame(picture), inspection);
    else
        inspection->outcome = INSPECTION_REFUSED;
    picture_free(picture);
}

static void finish(void *data)
{
    Job *job = data;
    job->inspector->waiting--;
    job->done(job->data, &job->inspection);
    g_bytes_unref(job->file);
    g_free(job);
}

bool inspector_submit(Inspector *inspector, GBytes *file, InspectionDone *done, void *data)
{
    if (inspector->waiting == INSPECTOR_MAX_WAITING)
        return false;
    inspector->waiting++;
    Job *job = g_new(Job, 1);
    *job = (Job){inspector, g_bytes_ref(file), done, data, {.outcome = INSPECTION_FAILED}};
    clerk_send(inspector->clerk, (Errand){work, finish, job});
    return true;
}

Inspector *inspector_new(uv_async_t *wake)
{
    Inspector *inspector = g_new0(Inspector, 1);
    inspector->clerk = clerk_new_lowly(wake);
    return inspector;
}

void inspector_poll(Inspector *inspector)
{
    clerk_poll(inspector->clerk);
}

void inspector_free(Inspector *inspector)
{
    atomic_store(&inspector->stopping, true);
    clerk_free(inspector->clerk);
    scanner_free(inspector->scanner);
    pipeline_free(inspector->pipeline);
    model_free(inspector->model);
    g_free(inspector);
}

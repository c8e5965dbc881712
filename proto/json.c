#include "proto/json.h"

#include <glib.h>
#include <math.h>

const char *const CAMERA_STATE_NAMES[] = {"connecting", "online", "offline", "ended"};

const char *const TEACHER_STATE_NAMES[] = {"off", "absent", "working", "overloaded", "hung"};

json_t *text_or_null(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *names_to_json(char *const *names)
{
    json_t *list = json_array();
    for (; names && *names; names++)
        json_array_append_new(list, text_or_null(*names));
    return list;
}

static double round_to(double value, int decimals)
{
    double scale = pow(10, decimals);
    return round(value * scale) / scale;
}

/* Null for NaN and infinity, which jansson refuses, and with them the whole object. */
static json_t *rounded(double value, int decimals)
{
    return isfinite(value) ? json_real(round_to(value, decimals)) : json_null();
}

/* Seven significant digits keep the order of even the faintest candidates. */
static int confidence_decimals(float confidence)
{
    return confidence > 0 ? 6 - (int)floorf(log10f(confidence)) : 0;
}

double confidence_as_written(float confidence)
{
    return round_to(confidence, confidence_decimals(confidence));
}

json_t *confidence_to_json(float confidence)
{
    return rounded(confidence, confidence_decimals(confidence));
}

json_t *object_parse(const char *text, size_t length, Error *error)
{
    json_error_t cause;
    json_auto_t *body = json_loadb(text, length, JSON_REJECT_DUPLICATES, &cause);
    if (json_is_object(body))
        return json_incref(body);
    error_set(error, "body: expected a JSON object%s%s", body ? "" : ": ", body ? "" : cause.text);
    return NULL;
}

json_t *secret_object_parse(const char *text, size_t length, Error *error)
{
    json_t *object = object_parse(text, length, error);
    if (!object)
        error_set(error, "expected a JSON object in UTF-8, with each key once");
    return object;
}

bool time_from_text(const char *text, int64_t *time)
{
    g_autofree char *upper = g_ascii_strup(text, -1); /* RFC 3339 allows a z, and GLib does not */
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(upper, NULL);
    if (!moment)
        return false;
    int64_t exact =
        g_date_time_to_unix(moment) * G_USEC_PER_SEC + g_date_time_get_microsecond(moment);
    *time = CLAMP(exact, EARLIEST_TIME, LATEST_TIME);
    return true;
}

char *time_to_text(int64_t time)
{
    g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
    g_autofree char *text = g_date_time_format(second, "%Y-%m-%dT%H:%M:%S");
    return g_strdup_printf("%s.%03dZ", text, (int)(time % G_USEC_PER_SEC / 1000));
}

json_t *time_to_json(int64_t time)
{
    g_autofree char *text = time == NO_TIME ? NULL : time_to_text(time);
    return text_or_null(text);
}

json_t *box_to_json(Box box)
{
    return json_pack("{so so so so}", "x", rounded(box.x, 2), "y", rounded(box.y, 2), "w",
                     rounded(box.w, 2), "h", rounded(box.h, 2));
}

static json_t *stamp_to_json(const FrameStamp *stamp)
{
    return json_pack("{so sI so so si}", "camera", text_or_null(stamp->camera), "frame",
                     (json_int_t)stamp->frame, "time", time_to_json(stamp->time), "seconds",
                     rounded(stamp->seconds, 3), "model_version", stamp->model_version);
}

static json_t *labelled_box_to_json(const Detection *detection)
{
    json_t *track = detection->track == NO_TRACK ? json_null() : json_integer(detection->track);
    return json_pack("{so so so so}", "label", text_or_null(detection->label), "confidence",
                     confidence_to_json(detection->confidence), "track", track, "box",
                     box_to_json(detection->box));
}

json_t *frame_to_json(const FrameStamp *stamp, const Detection *detections, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, labelled_box_to_json(&detections[i]));
    json_t *frame = stamp_to_json(stamp);
    json_object_set_new(frame, "detections", list);
    return frame;
}

json_t *detection_to_json(const FrameStamp *stamp, const Detection *detection)
{
    json_t *object = stamp_to_json(stamp);
    json_object_update_new(object, labelled_box_to_json(detection));
    return object;
}

json_t *update_to_json(const UpdateRecord *update)
{
    const UpdateReport *report = &update->report;
    json_t *errors = json_array();
    for (int i = 0; i < COMMITTEE_SIZE; i++)
        json_array_append_new(errors, rounded(report->errors[i], 4));
    json_t *parts = json_object();
    for (Part part = 0; part < PARTS; part++)
        json_object_set_new(parts, PART_NAMES[part],
                            json_string(update_outcome_name(report->parts[part])));

    // clang-format off
    return json_pack("{so sI sI sI so sb ss so si si s{si si} si so si si so so}",
        "time", time_to_json(update->time),
        "frames", (json_int_t)update->frames,
        "teacher_queries", (json_int_t)update->teacher_queries,
        "queries_spared", (json_int_t)update->queries_spared,
        "cpu_seconds", rounded(update->cpu_seconds, 3),
        "kept", update_went_live(report->outcome),
        "outcome", update_outcome_name(report->outcome),
        "parts", parts,
        "model_version", report->model_version,
        "samples", report->samples,
        "labels", "positive", report->positives, "negative", report->negatives,
        "rounds", report->rounds,
        "errors", errors,
        "chosen", report->chosen,
        "layers", report->layers,
        "recall", rounded(report->recall, 4),
        "required_recall", rounded(report->required_recall, 4));
    // clang-format on
}

json_t *perspective_to_json(const Perspective *perspective)
{
    if (!perspective_is_known(perspective))
        return json_null();
    json_t *places = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(perspective->cells); i++) {
        HeightSample mean = perspective->cells[i].mean;
        if (perspective->cells[i].mass > 0)
            json_array_append_new(places,
                                  json_pack("{so so so}", "x", rounded(mean.x, 3), "y",
                                            rounded(mean.y, 3), "height", rounded(mean.height, 3)));
    }
    return json_pack("{so so so so so}", "base", rounded(perspective->base, 4), "across",
                     rounded(perspective->across, 4), "down", rounded(perspective->down, 4),
                     "tolerance", rounded(perspective->tolerance, 4), "places", places);
}

static json_t *labels_to_json(const Labels *labels)
{
    json_t *list = json_array();
    for (int i = 0; labels && i < labels->count; i++)
        json_array_append_new(list, text_or_null(labels->names[i]));
    return list;
}

json_t *camera_to_json(const CameraStatus *status)
{
    // clang-format off
    return json_pack("{so so ss so sI sI so s{so so} s{so so so so} sI sI so si si so so so ss so si sI si si sb sb sb}",
        "name", text_or_null(status->name),
        "source", text_or_null(status->source),
        "state", CAMERA_STATE_NAMES[status->state],
        "error", text_or_null(status->error),
        "frames", (json_int_t)status->frames,
        "dropped", (json_int_t)status->dropped,
        "fps", rounded(status->fps, 1),
        "latency_seconds",
            "p50", rounded(status->latency.p50, 5),
            "p99", rounded(status->latency.p99, 5),
        "cpu_seconds",
            "ingest", rounded(status->cpu.ingest, 3),
            "analysis", rounded(status->cpu.analysis, 3),
            "learning", rounded(status->cpu.learning, 3),
            "teacher", rounded(status->cpu.teacher, 3),
        "teacher_queries", (json_int_t)status->teacher_queries,
        "queries_spared", (json_int_t)status->queries_spared,
        "agreement", rounded(status->agreement, 3),
        "width", status->width,
        "height", status->height,
        "last_frame_time", time_to_json(status->last_frame_time),
        "label", text_or_null(status->label),
        "labels", labels_to_json(status->labels),
        "method", METHOD_NAMES[status->method],
        "threshold", json_real(status->threshold),
        "model_version", status->model_version,
        "updates", (json_int_t)status->updates,
        "update_interval", status->update_interval,
        "effective_interval", status->effective_interval,
        "paused", status->paused,
        "armed", status->armed,
        "detect", status->detecting);
    // clang-format on
}

json_t *teacher_to_json(const TeacherStatus *status)
{
    // clang-format off
    return json_pack("{ss so so so so sf sI so}",
        "state", TEACHER_STATE_NAMES[status->state],
        "reason", text_or_null(status->reason),
        "model", text_or_null(status->model),
        "device", text_or_null(status->device),
        "classes", names_to_json((char *const *)status->classes),
        "cpu_budget", status->cpu_budget,
        "queries", (json_int_t)status->queries,
        "cpu_seconds", rounded(status->cpu_seconds, 3));
    // clang-format on
}

json_t *reload_to_json(const ReloadSummary *summary)
{
    return json_pack("{si si si si sb}", "added", summary->added, "removed", summary->removed,
                     "restarted", summary->restarted, "retuned", summary->retuned, "needs_restart",
                     summary->needs_restart);
}

json_t *error_to_json(const char *code, const char *message)
{
    return json_pack("{s{ss so}}", "error", "code", code, "message", text_or_null(message));
}

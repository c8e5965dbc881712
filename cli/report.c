#include "cli/report.h"

#include <errno.h>
#include <gio/gio.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "dataset/mot.h"
#include "media/image/image.h"

const char *const FORMAT_NAMES[] = {"jsonl", "mot", NULL};

/* A screen shrinks a larger image, so outlines thicken with each such length of it. */
enum { SCREEN_PIXELS = 1280 };

/* ---- Annotated frames ---- */

static bool names_folder(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, "/") ||
           !strchr(name, '.');
}

/* Numbered images could replace the input's, and would be read as more of them next time. */
static bool check_folder(const char *folder, const Input *input, Error *error)
{
    if (strcmp(folder, "-") == 0)
        return error_set(error, "--annotate needs a file or a folder, not standard output");
    const char *first = input_paths(input)[0];
    if (input_is_video(input))
        return true;
    g_autofree char *name = g_path_get_basename(first);
    g_autofree char *twin = g_build_filename(folder, name, NULL);
    return output_check_distinct(twin, first, error) ||
           error_set(error, "%s holds the input; choose another folder", folder);
}

static bool check_image(const char *path, const Input *input, Error *error)
{
    if (input_is_video(input) || input_paths(input)[1])
        return error_set(error, "%s can hold only one frame; name a video or a folder", path);
    return true;
}

/* Writes nothing until the first frame. */
static bool prepare_annotation(Report *report, const Input *input, Error *error)
{
    const char *path = report->options.annotate;
    g_autoptr(GError) cause = NULL;
    if (!gst_init_check(NULL, NULL, &cause))
        return error_set(error, "GStreamer: %s", cause->message);
    report->annotates_to_folder = names_folder(path);
    if (report->annotates_to_folder)
        return check_folder(path, input, error);
    if (!output_check_writable(path, error))
        return false;
    if (image_is_named(path))
        return check_image(path, input, error);
    report->video_writer = video_writer_new(path, error);
    return report->video_writer != NULL;
}

static bool save_image(const char *path, GstSample *image, Error *error)
{
    g_autofree char *type = g_content_type_guess(path, NULL, 0, NULL);
    g_autoptr(GstCaps) format = gst_caps_new_empty_simple(type);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GstSample) encoded =
        gst_video_convert_sample(image, format, GST_CLOCK_TIME_NONE, &cause);
    if (encoded) {
        g_autofree void *bytes = NULL;
        gsize size;
        gst_buffer_extract_dup(gst_sample_get_buffer(encoded), 0, G_MAXSIZE, &bytes, &size);
        if (g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                     &cause))
            return true;
    }
    return error_set(error, "cannot write %s: %s", path, cause->message);
}

static bool save_numbered(const char *folder, int64_t number, GstSample *image, Error *error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    g_autofree char *path = g_strdup_printf("%s/%06" PRId64 ".jpg", folder, number);
    return save_image(path, image, error);
}

static GstSample *draw(const Frame *frame, const Outline *outlines, int count)
{
    int boldness = 1 + (MAX(frame->y.width, frame->y.height) - 1) / SCREEN_PIXELS;
    g_autofree Outline *bold = g_memdup2(outlines, count * sizeof *outlines);
    for (int i = 0; i < count; i++)
        bold[i].thickness *= boldness;
    return draw_outlines(frame, bold, count);
}

/* ---- The report ---- */

static bool check_nothing_is_overwritten(const ReportOptions *options, const Input *input,
                                         const char *also_read, Error *error)
{
    const char *written[] = {options->output, options->stats, options->annotate, options->export};
    for (int i = 0; i < COUNT_OF(written); i++) {
        if (!output_check_distinct_all(written[i], input_paths(input), error) ||
            !output_check_distinct(written[i], also_read, error))
            return false;
        for (int earlier = 0; earlier < i; earlier++)
            if (!output_check_distinct(written[i], written[earlier], error))
                return false;
    }
    return true;
}

bool report_open(Report *report, const ReportOptions *options, const Input *input,
                 const char *also_read, Error *error)
{
    *report = (Report){.options = *options};
    if (!check_nothing_is_overwritten(options, input, also_read, error) ||
        !output_check_writable(options->output, error) ||
        !output_check_writable(options->stats, error) ||
        (options->export && !output_check_replaceable(options->export, error)))
        return false;
    return !options->annotate || prepare_annotation(report, input, error);
}

/* What goes into a pipe often comes out on the terminal, as through jq. */
static bool may_reach_screen(FILE *file)
{
    struct stat status;
    return isatty(fileno(file)) || (fstat(fileno(file), &status) == 0 && S_ISFIFO(status.st_mode));
}

static bool begin(Report *report, Error *error)
{
    if (!output_open(&report->output, report->options.output, error))
        return false;
    if (!may_reach_screen(report->output.file)) /* where a progress bar would garble the results */
        report->progress_bar = progress_bar_start();
    return true;
}

bool report_boxes(Report *report, const InputFrame *frame, int model_version,
                  const Detection *detections, int count, Error *error)
{
    Output *output = &report->output;
    if (!output->file && !begin(report, error))
        return false;
    report->frames++;
    progress_bar_show(&report->progress_bar, frame->share, "frame %" PRId64, frame->number);

    if (report->options.format == FORMAT_MOT) {
        for (int i = 0; i < count; i++)
            mot_write(output->file, frame->number, &detections[i]);
        return output_flush(output, error);
    }
    FrameStamp stamp = {
        .camera = frame->name,
        .frame = frame->number,
        .time = NO_TIME,
        .seconds = frame->seconds,
        .model_version = model_version,
    };
    return output_json(output, frame_to_json(&stamp, detections, count), error);
}

bool report_outlines(Report *report, const InputFrame *frame, const Outline *outlines, int count,
                     Error *error)
{
    const char *path = report->options.annotate;
    if (!path)
        return true;
    g_autoptr(GstSample) image = draw(frame->frame, outlines, count);
    if (report->video_writer)
        return video_writer_add(report->video_writer, image, frame->seconds, error);
    return report->annotates_to_folder ? save_numbered(path, frame->number, image, error)
                                       : save_image(path, image, error);
}

static bool write_stats(const Report *report, Error *error)
{
    Output output;
    if (!output_open(&output, report->options.stats, error))
        return false;
    json_t *stats = json_pack("{sI sf sI sf sI sf}", "frames", report->frames, "hot_seconds",
                              report->analysis_seconds, "updates", report->updates,
                              "update_seconds", report->update_seconds, "teacher_queries",
                              report->teacher_queries, "teacher_seconds", report->teacher_seconds);
    return output_close(&output, output_json(&output, stats, error), error);
}

bool report_close(Report *report, bool succeeded, Error *error)
{
    progress_bar_erase(&report->progress_bar);
    succeeded = output_close(&report->output, succeeded, error);
    Error later;
    if (report->video_writer &&
        !video_writer_finish(report->video_writer, succeeded ? error : &later))
        succeeded = false;
    bool wants_stats = report->options.stats && (succeeded || report->frames > 0);
    return (!wants_stats || write_stats(report, succeeded ? error : &later)) && succeeded;
}

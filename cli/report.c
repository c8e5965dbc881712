#include "cli/report.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "detector/numbers.h"
#include "proto/mot.h"

const char *const FORMAT_NAMES[] = {"jsonl", "mot", NULL};

static bool check_nothing_is_overwritten(const ReportOptions *options, const Input *input,
                                         const char *also_read, Error *error)
{
    const char *written[] = {options->output, options->stats, options->annotate, options->export};
    for (int i = 0; i < COUNT_OF(written); i++) {
        if (!output_check_spares_all(written[i], input_paths(input), error) ||
            !output_check_spares(written[i], also_read, error))
            return false;
        for (int earlier = 0; earlier < i; earlier++)
            if (!output_check_spares(written[i], written[earlier], error))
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
    if (options->annotate)
        report->annotation = annotation_open(options->annotate, input, error);
    return report->annotation || !options->annotate;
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
    if (!may_reach_screen(report->output.file)) /* where a gauge would garble the results */
        report->gauge = gauge_start();
    return true;
}

bool report_boxes(Report *report, const InputFrame *frame, const char *label, int model_version,
                  const Detection *detections, int count, Error *error)
{
    Output *output = &report->output;
    if (!output->file && !begin(report, error))
        return false;
    report->frames++;
    gauge_show(&report->gauge, frame->share, "frame %" PRId64, frame->number);

    if (report->options.format == FORMAT_MOT) {
        for (int i = 0; i < count; i++)
            mot_write(output->file, frame->number, &detections[i]);
        return output_flush(output, error);
    }
    FrameStamp stamp = {
        .camera = frame->name,
        .label = label,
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
    return !report->annotation || annotation_add(report->annotation, frame, outlines, count, error);
}

static bool write_stats(const Report *report, Error *error)
{
    Output output;
    if (!output_open(&output, report->options.stats, error))
        return false;
    json_t *stats =
        json_pack("{sI sf sI sf}", "frames", report->frames, "hot_seconds", report->hot_seconds,
                  "updates", report->updates, "update_seconds", report->update_seconds);
    return output_close(&output, output_json(&output, stats, error), error);
}

bool report_close(Report *report, bool succeeded, Error *error)
{
    gauge_erase(&report->gauge);
    succeeded = output_close(&report->output, succeeded, error);
    succeeded = annotation_close(g_steal_pointer(&report->annotation), succeeded, error);
    return succeeded && (!report->options.stats || write_stats(report, error));
}

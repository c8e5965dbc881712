#include "daemon/camera/analysis_pool.h"

#include <criterion/criterion.h>
#include <uv.h>

/* Work that records the frames it is given, and holds each until it is let go. */
typedef struct {
    uv_sem_t entered, let_go;
    int64_t digits;
} Gate;

static AnalysisPool *pool;
static Gate gates[2];

static void set_up(void)
{
    gst_init(NULL, NULL);
    pool = analysis_pool_new(2, &(Error){""});
    for (int i = 0; i < 2; i++) {
        uv_sem_init(&gates[i].entered, 0);
        uv_sem_init(&gates[i].let_go, 0);
    }
}

static void clean_up(void)
{
    analysis_pool_free(pool);
}

TestSuite(analysis_pool, .init = set_up, .fini = clean_up, .timeout = 60);

static bool pass_gate(void *data, Scanner *scanner G_GNUC_UNUSED, FrameRef *frame)
{
    Gate *gate = data;
    gate->digits = 10 * gate->digits + frame->number;
    uv_sem_post(&gate->entered);
    uv_sem_wait(&gate->let_go);
    return false;
}

static bool offer(FrameQueue *queue, int number)
{
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_I420, 16, 16);
    g_autoptr(GstBuffer) buffer = gst_buffer_new_allocate(NULL, info.size, NULL);
    SourceFrame frame = {.number = number};
    cr_assert(gst_video_frame_map(&frame.mapping, &info, buffer, GST_MAP_READ));
    return frame_queue_offer(queue, frame_ref_new(&frame));
}

Test(analysis_pool, gives_a_busy_queue_only_its_newest_frames_next)
{
    FrameQueue *queue = frame_queue_open(pool, pass_gate, &gates[0]);
    cr_expect_not(offer(queue, 1));
    uv_sem_wait(&gates[0].entered);
    cr_expect_not(offer(queue, 2));
    cr_expect_not(offer(queue, 3));
    cr_expect_not(offer(queue, 4));
    cr_expect(offer(queue, 5));
    cr_expect(offer(queue, 6));
    for (int i = 0; i < 1 + FRAME_QUEUE_DEPTH; i++)
        uv_sem_post(&gates[0].let_go);
    frame_queue_close(queue);
    cr_expect_eq(gates[0].digits, 1456);
}

Test(analysis_pool, serves_another_queue_while_one_is_stuck_and_reports_of_it)
{
    FrameQueue *stuck = frame_queue_open(pool, pass_gate, &gates[0]);
    FrameQueue *other = frame_queue_open(pool, pass_gate, &gates[1]);
    offer(stuck, 1);
    uv_sem_wait(&gates[0].entered);
    offer(other, 2);
    uv_sem_post(&gates[1].let_go);
    frame_queue_close(other);
    cr_expect_eq(gates[1].digits, 2);

    g_usleep(10000);
    cr_expect_geq(analysis_pool_busy_seconds(pool), 0.01);
    uv_sem_post(&gates[0].let_go);
    frame_queue_close(stuck);
    cr_expect_eq(analysis_pool_busy_seconds(pool), 0);
}

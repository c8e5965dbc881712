"""Each event's video: what is recorded, how it is served, and when it goes."""

import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from cameras import RtspCamera
from history import settle
from videos import (
    CHEAP,
    H264,
    H265,
    describe,
    download,
    end_of,
    first_event,
    pictures,
    probe,
    scene,
    seconds_of,
)
from web import bearer

# AVI does not say when B-frames are to be shown.
UNCOPIED = {"jpeg.avi": "-c:v mjpeg", "reordered.avi": H264}


@pytest.fixture
def video(footage, tmp_path_factory):
    return partial(scene, footage, tmp_path_factory.getbasetemp())


@pytest.fixture
def clips(tmp_path):
    return tmp_path / "state/egret/clips"


@pytest.fixture
def crowd(video):
    """The section of a camera that always has people in view."""
    return f"[camera cam]\nsource = {video('crowd.mp4', H264)}\nloop = true\n{CHEAP}"


def segments(folder):
    """The size of each, by its inode. A file may go while they are listed."""
    try:
        return {(status := path.stat()).st_ino: status.st_size for path in folder.rglob("*.mkv")}
    except FileNotFoundError:
        return segments(folder)


def stop_events(daemon):
    """Gives them all, oldest first."""
    daemon.api("cameras/cam", "PATCH", body={"detect": False})
    settle(daemon)
    return daemon.api("events")["events"][::-1]


def is_excerpt(clip, source):
    """But for its ends, where B-frames may be missing: RTSP's first frame comes without a time."""
    middle = pictures(clip)[1:-3]
    return len(middle) > 10 and " ".join(middle) in " ".join(pictures(source))


def test_a_clip_is_the_cameras_own_video_from_before_to_after(serve, video, clips, tmp_path):
    source = video("visit.mp4", H264, "between(t,9,11)")
    with RtspCamera(source) as camera:
        daemon = serve(f"[camera cam]\nsource = {camera.url}\n{CHEAP}")
        daemon.wait_for_frames("cam", 5)
        assert not clips.exists() or daemon.api("events")["events"]
        route = f"events/{first_event(daemon)['id']}"
        event = daemon.wait_for(lambda: (event := daemon.api(route))["end"] and event)
        daemon.wait_for(lambda: end_of(describe(daemon, event)) > seconds_of(event["end"]) + 4.5)
    facts = describe(daemon, event)
    assert 4.5 <= seconds_of(event["start"]) - seconds_of(facts["start"]) <= 7
    assert end_of(facts) <= seconds_of(event["end"]) + 5.5
    clip = download(daemon, event, tmp_path / "clip.mp4")
    assert (facts["codec"], facts["bytes"]) == ("h264", clip.stat().st_size)
    assert float(probe(clip)["duration"]) == pytest.approx(facts["seconds"], abs=0.3)
    assert is_excerpt(clip, source)


def test_record_source_is_recorded_and_source_stands_in_for_it(serve, video, tmp_path):
    main = video("main.mp4", H265, seconds=20, size="640:320")
    with RtspCamera(main) as camera:
        source = video("late.mp4", H264, "gt(t,4)")
        lines = f"source = {source}\nloop = true\nrecord_source = {camera.url}\n{CHEAP}"
        daemon = serve(f"[camera cam]\n{lines}")

        def newest_in(codec):
            event = daemon.wait_for(lambda: daemon.api("events")["events"])[0]
            return (facts := describe(daemon, event)) and facts["codec"] == codec and event

        event = daemon.wait_for(lambda: newest_in("hevc"))
        daemon.wait_for(lambda: describe(daemon, event)["seconds"] > 2)
        clip = download(daemon, event, tmp_path / "clip.mp4")
        assert (probe(clip)["codec_tag_string"], probe(clip)["width"]) == ("hvc1", 640)
        assert daemon.camera("cam")["width"] == 512
        assert is_excerpt(clip, main)
    daemon.wait_for(lambda: newest_in("h264"))
    daemon.wait_for(lambda: "record_source fails" in daemon.log)


@pytest.mark.parametrize("name, encoder", UNCOPIED.items(), ids=UNCOPIED)
def test_video_that_cannot_be_copied_is_encoded(serve, video, tmp_path, name, encoder):
    source = video(name, encoder, seconds=8)
    daemon = serve(f"[camera cam]\nsource = {source}\nloop = true\n{CHEAP}")
    clip = download(daemon, first_event(daemon, 3), tmp_path / "clip.mp4")
    assert [probe(clip)[key] for key in ("codec_name", "width", "has_b_frames")] == ["h264", 390, 0]
    assert len(set(pictures(clip))) >= 3


def test_encoding_leaves_frames_out_to_keep_its_budget(serve, video, tmp_path):
    source = video("noise.avi", "-c:v mjpeg -q:v 2", seconds=8, size="768:384,noise=alls=40:allf=t")
    camera = f"[camera cam]\nsource = {source}\nloop = true\n{CHEAP}"
    daemon = serve(f"[clips]\ncpu_budget = 0.001\n{camera}")
    stream = probe(download(daemon, first_event(daemon, 3), tmp_path / "clip.mp4"))
    assert int(stream["nb_frames"]) < 3 * float(stream["duration"])


def test_a_turned_camera_has_an_upright_clip(serve, video, tmp_path):
    sideways = video("sideways.mp4", H264, seconds=8, size="512:256,transpose=cclock")
    daemon = serve(f"[camera cam]\nsource = {sideways}\nloop = true\nrotate = 90\n{CHEAP}")
    clip = download(daemon, first_event(daemon), tmp_path / "clip.mp4")
    assert probe(clip)["side_data_list"][0]["rotation"] == -90  # ffprobe counts anticlockwise


def test_ranges_hold_while_a_clip_grows(serve, crowd):
    daemon = serve(crowd)
    event = first_event(daemon, 3)

    def get(part, method="GET"):
        headers = bearer(daemon.token) | {"Range": f"bytes={part}"}
        return daemon.raw(method, f"/api/v1/events/{event['id']}/clip.mp4", headers)

    whole = get("0-")
    size, frames = len(whole.body), whole.body.index(b"mdat") + 4
    assert (whole.status, whole.headers["Content-Range"]) == (206, f"bytes 0-{size - 1}/{size}")
    daemon.wait_for(lambda: describe(daemon, event)["bytes"] > size)
    for first, last in [(frames, size - 1), (frames + 7, frames + 7), (size - 5000, size - 2)]:
        assert get(f"{first}-{last}").body == whole.body[slice(first, last + 1)]
    assert len(get("-100").body) == 100
    assert get("0-9", "HEAD").headers["Content-Length"] == "10"
    assert get("99999999999999999999-").status == 416
    assert get("9-0").status == 200


def test_shared_video_goes_with_its_last_event(serve, crowd, clips, tmp_path):
    daemon = serve(crowd)
    first_event(daemon, 3)
    daemon.wait_for(lambda: len(list(clips.rglob("*.mkv"))) > len(segments(clips)))
    *others, last = stop_events(daemon)
    daemon.wait_for(lambda: describe(daemon, last))
    for event in others:
        daemon.api(f"events/{event['id']}", "DELETE")
        assert not describe(daemon, event)
    daemon.wait_for(lambda: [path.name for path in clips.iterdir()] == [last["id"]])
    assert pictures(download(daemon, last, tmp_path / "clip.mp4"))
    daemon.api("events?camera=cam", "DELETE")
    daemon.wait_for(lambda: not any(clips.iterdir()))


def test_a_kill_loses_no_video_that_was_written(serve, video, clips, tmp_path):
    source = video("crowd.mp4", H264)
    with RtspCamera(source) as camera:
        daemon = serve(f"[camera cam]\nsource = {camera.url}\n{CHEAP}")
        event = first_event(daemon, 3)
        before = describe(daemon, event)
        daemon.kill()
        killed_at = time.time()
    newest = max((clips / event["id"]).iterdir(), key=lambda path: int(path.stem))
    with newest.open("ab") as file:
        file.write(b"\x1f\x43\xb6\x75\x20\x40\x00\xe7")  # the beginning of a cluster
    orphan, foreign = clips / "1000000000.000000-abcdef", clips / "holiday"
    shutil.copytree(newest.parent, orphan)
    shutil.copytree(newest.parent, foreign)
    daemon.restart()
    assert end_of(before) - 0.1 <= end_of(describe(daemon, event)) < killed_at + 1
    assert is_excerpt(download(daemon, event, tmp_path / "clip.mp4"), source)
    daemon.wait_for(lambda: not orphan.exists())
    assert any(foreign.iterdir())


def test_the_oldest_video_gives_way_at_the_size_limit(serve, video, clips):
    source = video("heavy.mp4", f"{H264} -crf 1", seconds=10)
    daemon = serve(
        f"[clips]\nmax_megabytes = 3\n[camera cam]\nsource = {source}\nloop = true\n{CHEAP}"
    )
    oldest = daemon.wait_for(lambda: list(clips.glob("*/*.mkv")))
    daemon.wait_for(lambda: not any(path.exists() for path in oldest))
    daemon.wait_for(lambda: 0 < sum(segments(clips).values()) <= 3e6)


def test_an_old_clip_goes_and_its_event_stays(serve, crowd, clips):
    daemon = serve(crowd)
    event = first_event(daemon)
    stop_events(daemon)
    daemon.reload(f"[clips]\nkeep_days = 0.0001\n{crowd}")
    daemon.wait_for(lambda: not any(clips.iterdir()))
    assert daemon.api(f"events/{event['id']}")["snapshot"]


def test_retention_of_events_deletes_their_clips(serve, crowd, clips):
    daemon = serve(crowd)
    first_event(daemon)
    stop_events(daemon)
    daemon.stop()
    with closing(sqlite3.connect(clips.parent / "events.db")) as database, database:
        database.execute("UPDATE events SET kept = kept - 86400")
    daemon.restart()
    assert describe(daemon, daemon.api("events")["events"][-1])
    daemon.reload(f"[storage]\nkeep_days = 0.5\n{crowd}")
    daemon.wait_for(lambda: not any(clips.iterdir()))


def test_clips_leave_room_on_a_small_disk(serve, video, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=40m disk "$0" && exec "$@"',
        disk,
    ]
    if subprocess.run([*mount, "true"]).returncode:
        pytest.skip("this user may not mount a file system")
    source = video("heavy.mp4", f"{H264} -crf 1", seconds=10)
    camera = f"[camera cam]\nsource = {source}\nloop = true\n{CHEAP}"
    daemon = serve(f"token = {'t' * 20}\n[storage]\ndir = {disk}\n{camera}", under=mount)
    daemon.token = "t" * 20
    first_event(daemon)
    inside = Path(f"/proc/{daemon.process.pid}/root{disk}")
    with (inside / "filler").open("wb") as filler:
        while shutil.disk_usage(inside).free > 2.5e6:
            filler.write(bytes(100000))
    oldest = segments(inside).keys()
    daemon.wait_for(lambda: not oldest & segments(inside).keys())
    assert "No space left" not in daemon.log and "disk is full" not in daemon.log


def test_the_events_of_the_released_version_stay_and_have_no_clips(serve, crowd, clips):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/version-0.1.0/storage", clips.parent)
    daemon = serve(crowd)
    old = daemon.api("events?camera=porch")["events"]
    new = daemon.wait_for(lambda: daemon.api("events?camera=cam")["events"])[-1]
    daemon.wait_for(lambda: describe(daemon, new))
    assert old and daemon.api("events?camera=porch")["events"] == old
    assert not any(describe(daemon, event) for event in old)


def test_without_snapshots_clips_must_be_asked_for(serve, crowd, clips):
    settings = f"[storage]\nsnapshots = false\n{crowd}"
    daemon = serve(settings)
    event = daemon.wait_for(lambda: daemon.api("events")["events"])[-1]
    daemon.wait_for_frames("cam", 5)
    assert not describe(daemon, event) and not clips.exists()
    assert daemon.reload(f"{settings}[clips]\nenabled = true\n")["restarted"] == 0
    daemon.wait_for(lambda: describe(daemon, daemon.api("events")["events"][0]))


def test_a_folder_that_cannot_be_written_is_reported_until_it_can(serve, crowd, clips):
    clips.parent.mkdir(parents=True)
    clips.touch()
    daemon = serve(crowd)
    daemon.wait_for(lambda: daemon.request("GET", "/healthz")[1].get("clips") == "failing")
    assert "clips are not being recorded" in daemon.log
    clips.unlink()
    daemon.wait_for(lambda: "clips" not in daemon.request("GET", "/healthz")[1])
    daemon.wait_for(lambda: segments(clips))

"""Miss rates on the fixed scenes and on altered copies of them, whole or with parts left out."""

import math
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path
from statistics import fmean

from learning.bench import Bench, print_table
from learning.scenes import (
    FFMPEG,
    Scene,
    probe,
    read_labels,
    write_fixed_scenes,
    write_labels,
)

THINNED_RATE = 10
FILTERS = {
    "mirrored": "hflip",
    "grey": "hue=s=0",
    "dark": "hue=s=0,lutyuv=y=16+(val-16)/4",
    "noisy": "noise=alls=20:allf=t",
}
KINDS = ("original", "thinned", *FILTERS)

# Frames keep their times. With one thread, the bytes do not depend on the number of cores.
ENCODING = "-fps_mode passthrough -c:v libx264 -preset veryfast -crf 18 -threads 1".split()


def filter_video(source: Path, graph: str, target: Path) -> None:
    """Does nothing if the target was made from the same source in the same way."""
    command = [*FFMPEG, "-y", "-i", str(source.resolve()), "-vf", graph, *ENCODING]
    recipe, stamp = f"{command} {source.stat().st_mtime_ns}\n", target.with_name("recipe.txt")
    if target.exists() and stamp.exists() and stamp.read_text() == recipe:
        return
    stamp.unlink(missing_ok=True)
    subprocess.run([*command, str(target)], check=True)
    stamp.write_text(recipe)


def thin(scene: Scene, folder: Path) -> Scene:
    """Keeps the first frame of each tenth of a second. Updates stay as far apart in time."""
    share = min(THINNED_RATE / probe(scene.video).rate, Fraction(1))

    def kept_among(frames: int) -> int:
        return math.floor((frames - 1) * share) + 1

    interval = max(round(scene.update_interval * share), 1)
    copy = Scene(folder, interval, kept_among(scene.first_scored - 1) + 1)
    if share == 1:
        shutil.copyfile(scene.video, copy.video)
    else:
        kept, of = share.as_integer_ratio()
        filter_video(scene.video, f"select='lt(mod(n*{kept},{of}),{kept})'", copy.video)
    labels = [
        label._replace(frame=kept_among(label.frame))
        for label in read_labels(scene.truth)
        if kept_among(label.frame) > kept_among(label.frame - 1)
    ]
    write_labels(copy.truth, labels)
    return copy


def copy_scene(scene: Scene, kind: str, cache: Path) -> Scene:
    if kind == "original":
        return scene
    folder = cache / kind / scene.name
    folder.mkdir(parents=True, exist_ok=True)
    if kind == "thinned":
        return thin(scene, folder)

    copy = Scene(folder, scene.update_interval, scene.first_scored)
    filter_video(scene.video, FILTERS[kind], copy.video)
    labels = read_labels(scene.truth)
    if kind == "mirrored":
        width = probe(scene.video).width
        labels = [label._replace(x=width - label.x - label.w) for label in labels]
    write_labels(copy.truth, labels)
    return copy


def make_copies(bench: Bench, scenes: list[Scene], kinds: list[str]) -> dict[str, list[Scene]]:
    """Each kind's folder in the cache is itself a folder of scenes."""
    copies = {}
    for kind in kinds:
        copies[kind] = list(bench.each(lambda s: copy_scene(s, kind, bench.cache), scenes).values())
        if kind != "original":
            write_fixed_scenes(bench.cache / kind, copies[kind])
    return copies


def miss_rates(
    bench: Bench, copies: dict[str, list[Scene]], learning: bool, *flags: str
) -> dict[str, list[float]]:
    """For each kind, the miss rate of each scene."""
    rates = bench.each(
        lambda scene: bench.miss_rate(scene, [*(scene.learn if learning else ()), *flags]),
        (scene for scenes in copies.values() for scene in scenes),
    )
    return {kind: [rates[scene] for scene in scenes] for kind, scenes in copies.items()}


def report_copies(bench: Bench, scenes: list[Scene], kinds: list[str]) -> None:
    copies = make_copies(bench, scenes, kinds)
    frozen, learning = (miss_rates(bench, copies, learns) for learns in (False, True))
    names = [scene.name for scene in scenes]

    summary, detail = [], []
    for kind in kinds:
        pairs = list(zip(frozen[kind], learning[kind]))
        change, name = max(zip((after - before for before, after in pairs), names))
        means = f"{fmean(frozen[kind]):.2f}", f"{fmean(learning[kind]):.2f}"
        summary.append([kind.capitalize(), *means, f"{change:+.1f}, {name}"])
        detail.append([kind.capitalize(), *(f"{a:.1f} → {b:.1f}" for a, b in pairs)])
    print_table(["Copy", "Frozen", "Learning", "Worst change of a scene"], summary)
    print_table(["Frozen → learning", *names], detail)


def report_ablation(bench: Bench, scenes: list[Scene], kinds: list[str], parts: list[str]) -> None:
    copies = make_copies(bench, scenes, kinds)
    runs = {"Learning": miss_rates(bench, copies, True)}
    for part in parts:
        runs[f"`--without {part}`"] = miss_rates(bench, copies, True, "--without", part)
    runs["Frozen"] = miss_rates(bench, copies, False)

    means = {name: [fmean(rates) for rates in run.values()] for name, run in runs.items()}
    whole = fmean(means["Learning"])
    print_table(
        ["Run", *(kind.capitalize() for kind in kinds), "Mean", "Change"],
        (
            [name, *row, f"{fmean(row):.2f}", f"{fmean(row) - whole:+.2f}"]
            for name, row in means.items()
        ),
    )

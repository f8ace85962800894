"""A step back replays a lesson, so it is slowest at the end of the longest feed that is kept."""
from pathlib import Path

from runs import RUNS, generate
from screen import Dashboard

LESSONS = ("alerts mean windows watermarks joins reference sequences trends distinct dgim moments "
           "trending").split()
KEYED = ("--key", "device")


def slowest_step_back(build: Path, *arguments: str) -> float:
    lesson = Dashboard(build / "feedtop", "learn", *arguments, "--steps", "100000")
    try:
        lesson.milliseconds_until("feeds:", lesson.started)
        lesson.press(",", "memory")
        return max(lesson.press(",", "step") for _ in range(RUNS))
    finally:
        lesson.close()


def time_lessons(build: Path) -> None:
    path = str(generate(build, "plant 20000 1 60"))
    print(f"\n{'a step back at the end, ms':28}{'script':>8}{'10,000 rows':>13}")
    for name in LESSONS:
        print(f"{name:28}{slowest_step_back(build, name):8.0f}"
              f"{slowest_step_back(build, name, path, *KEYED):13.0f}", flush=True)

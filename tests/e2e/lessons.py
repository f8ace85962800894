"""Each lesson's answers, worked out from its events with none of feedtop's code."""
import csv
import re
import statistics
from collections import Counter
from datetime import datetime
from types import SimpleNamespace

from driver import feedtop


def learn(*arguments, **options):
    return feedtop("learn", *map(str, arguments), LANG="C.UTF-8", **options).stdout


def events_of(*arguments):
    """Times are in minutes."""
    def cell(name, text):
        return (datetime.fromisoformat(text).timestamp() / 60 if name == "time" else
                text if name in ("kind", "user", "device", "card", "tag", "roll") else float(text))
    return [SimpleNamespace(**{name: cell(name, text) for name, text in row.items()})
            for row in csv.DictReader(learn(*arguments, "--raw").splitlines())]


def answers_on(page):
    """The numbers in each line of the answers, without the memory."""
    lines = page.split("─ answer ─")[1].split("╰")[0].splitlines()[1:]
    return [[float(number.replace(",", "")) for number in
             re.findall(r"-?\d[\d,]*(?:\.\d+)?", re.sub(r"\(.*?%\)", "", line[31:-17]))]
            for line in lines]


def firings(events, limit=80, rows=1, clear=None):
    fired, run, is_firing = 0, 0, False
    for temp in (event.temp for event in events if event.temp != -200):
        run = run + 1 if temp > limit else 0
        fired += not is_firing and run >= rows
        is_firing = run >= rows or (is_firing and (temp >= clear if clear else temp > limit))
    return fired


def variance(events):
    return statistics.variance(event.reading for event in events)


def tumbling_sum(events, size):
    return sum(event.amount for event in events if event.time // size == events[-1].time // size)


def decayed(events, half_life, value):
    return sum(value(event) * 0.5 ** ((events[-1].time - event.time) / half_life)
               for event in events)


def rows_after_their_window(events, size):
    """With no lateness, a window closes at the first row past its end."""
    return sum(event.time // size < max(earlier.time for earlier in events[:i + 1]) // size
               for i, event in enumerate(events))


def pairs(events, within):
    return sum((shown.kind, click.kind, shown.user) == ("impression", "click", click.user)
               and abs(shown.time - click.time) <= within for shown in events for click in events)


def breaches(events, is_as_of=True):
    def limit(i, reading):
        return max([(event.time, event.temp) for event in events[:i]
                    if (event.kind, event.device) == ("limit", reading.device)
                    and (event.time <= reading.time or not is_as_of)] or [(0, 1e9)])[1]
    return [event.temp > limit(i, event) for i, event in enumerate(events)
            if event.kind == "reading"]


def stolen_cards(events, tries=1, within=10):
    found = 0
    for card in {event.card for event in events}:
        own = [event for event in events if event.card == card]
        letters = "".join("s" if event.amount < 5 else "l" if event.amount > 100 else "m"
                          for event in own)
        found += sum(own[match.end() - 1].time - own[match.start()].time <= within
                     for match in re.finditer("s" * tries + "l", letters))
    return found


def slope(events, rows):
    return statistics.linear_regression(*zip(*((e.time, e.used) for e in events[-rows:]))).slope


def two_to_the_r(events):
    return max(2 ** (len(bits) - len(bits.rstrip("0")))
               for bits in (f"{int(event.user):b}" for event in events))


def dgim(events, window, per_size=2):
    buckets = []  # the newest first, each as its place and its size
    for place, event in enumerate(events):
        buckets = [(place, 1)] * int(event.failed) + [b for b in buckets if b[0] > place - window]
        for size in (1, 2, 4, 8, 16):
            alike = [i for i, bucket in enumerate(buckets) if bucket[1] == size]
            if len(alike) > per_size:
                buckets[alike[-2]:alike[-1] + 1] = [(buckets[alike[-2]][0], 2 * size)]
    return sum(size for _, size in buckets[:-1]) + (buckets[-1][1] + 1) / 2


def surprise(events):
    return sum(count ** 2 for count in Counter(event.roll for event in events).values())


def scores(events, half_life):
    return Counter({tag: decayed(events, half_life, lambda event: event.tag == tag)
                    for tag in {event.tag for event in events}})

"""Turns the runs of swarm.sh into the tables and the plot of docs/accuracy.md. It fails on a wrong verdict."""

import json
import sys
from pathlib import Path
from typing import Any

Run = dict[str, Any]
TRANSPORTS = {"tcp": "TCP", "udp": "UDP", "ws": "WebSocket"}
MIB = 1 << 20


def total(runs: list[Run], field: str) -> int:
    return sum(run[field] for run in runs)


def agreement(runs: list[Run]) -> float:
    return 100 * total(runs, "agreed") / max(total(runs, "shots"), 1)


def where(runs: list[Run], **wanted: object) -> list[Run]:
    return [run for run in runs if all(run[field] == value for field, value in wanted.items())]


def table(head: list[str], rows: list[list[object]]) -> None:
    for row in [head, ["---"] * len(head), *rows]:
        print("| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row) + " |")
    print()


def print_accuracy(runs: list[Run]) -> None:
    rows: list[list[object]] = []
    for loss, rtt, jitter in sorted({(run["loss"], run["rtt"], run["jitter"]) for run in runs}):
        cells = [where(runs, loss=loss, rtt=rtt, transport=transport) for transport in TRANSPORTS]
        rows.append([f"{rtt:g} ± {jitter:g} ms", f"{loss:g}%"])
        rows[-1] += [f"{agreement(where(cell, rewind=True)):.2f}%" for cell in cells]
        rows[-1] += [" / ".join(f"{agreement(where(cell, rewind=False)):.0f}%" for cell in cells)]
    table(["Round trip", "Loss", *TRANSPORTS.values(), "Without rewind"], rows)

    rows = []
    for transport, name in TRANSPORTS.items():
        own = where(runs, transport=transport, rewind=True)
        explained = [run["explained"] for run in own]
        rows.append([name, total(own, "shots"), total(own, "aimed")])
        rows[-1] += [total(explained, cause) for cause in ("clamped", "graze", "fog", "dead")]
        rows[-1] += [total(own, field) for field in ("unexplained", "honest_corrections", "honest_refusals")]
        rows[-1] += [total([run["excused"] for run in own], "stall")]
    table(["With rewind", "Shots", "Aimed", "Clamped", "Graze", "Fog", "Dead", "Unexplained", "Honest corrections",
           "Honest refusals", "Excused stalls"], rows)


def print_cheaters(runs: list[Run]) -> None:
    kinds = {kind: [run["cheaters"][kind] for run in runs] for kind in runs[0]["cheaters"]}
    table(["Cheat", "Tries", "Gained"],
          [[kind, total(each, "attempts"), f"{total(each, 'gained'):g} {each[0]['unit']}"]
           for kind, each in kinds.items()])


def print_load(runs: list[Run]) -> None:
    table(
        ["Transport", "Players", "Server cores", "µs/s a player", "MiB", "Late ticks", "Tick p99", "Swarm cores"],
        [[TRANSPORTS[run["transport"]], run["connected"], f"{run['server_cpu']:.2f}",
          round(1e6 * run["server_cpu"] / max(run["connected"], 1)), round(run["server_memory"] / MIB),
          f"{100 * run['late_ticks'] / max(run['ticks'], 1):.2f}%", f"{run['tick_ms']['p99']:.2f} ms",
          f"{run['swarm_cpu']:.2f}" + (", behind" if run["swarm_bottleneck"] else "")] for run in runs],
    )


def plot(runs: list[Run]) -> str:
    """Agreement against round trip, on a network with no loss, for all transports together."""
    trips = sorted({run["rtt"] for run in runs})

    def x(rtt: float) -> float:
        return round(70 + 430 * rtt / max(trips), 1)

    def y(percent: float) -> float:
        return round(290 - 2.2 * percent, 1)

    def text(left: float, top: float, words: str, anchor: str = "middle", style: str = "") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" {style}>{words}</text>'

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 345"',
        '     font-family="sans-serif" font-size="13" fill="#333">',
        '<rect width="640" height="345" fill="#fff"/>',
        text(20, 28, "Shots that got the verdict that the shooter saw", "start", 'font-size="16" font-weight="bold"'),
        text(285, 334, "round trip, ms"),
    ]
    for percent in range(0, 101, 25):
        parts += [f'<path d="M70 {y(percent)}H500" stroke="#ddd"/>', text(50, y(percent) + 4, f"{percent}%", "end")]
    parts += [text(x(rtt), 312, f"{rtt:g}") for rtt in trips]
    for rewind, name, colour in ((True, "with rewind", "#1f6fc5"), (False, "without rewind", "#c2500f")):
        points = [(rtt, agreement(where(runs, rtt=rtt, rewind=rewind))) for rtt in trips]
        line = " ".join(f"{x(rtt)},{y(percent)}" for rtt, percent in points)
        parts += [f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2.5"/>']
        for rtt, percent in points:
            parts += [f'<circle cx="{x(rtt)}" cy="{y(percent)}" r="4" fill="{colour}"/>']
            parts += [text(x(rtt), y(percent) - 10, f"{percent:.2f}" if rewind else f"{percent:.0f}")]
        parts += [text(520, y(points[-1][1]) + 4, name, "start", f'fill="{colour}" font-weight="bold"')]
    return "\n".join([*parts, "</svg>\n"])


def main(folder: Path) -> int:
    parts = {path.stem: [json.loads(line) for line in path.read_text().splitlines()] for path in folder.glob("*.jsonl")}
    accuracy = [run for transport in TRANSPORTS for run in parts.get(transport, [])]
    cheaters = parts.get("cheaters", [])
    if accuracy:
        print_accuracy(accuracy)
        (folder / "agreement.svg").write_text(plot(where(accuracy, loss=0)))
    if cheaters:
        print_cheaters(cheaters)
    for part in ("scaling", "capacity"):
        if part in parts:
            print_load(parts[part])

    runs = [run for each in parts.values() for run in each]
    faults = {field: total(runs, field) for field in ("unexplained", "honest_corrections", "honest_refusals")}
    faults["cheats that gained"] = sum(each["gained"] > 0 for run in cheaters for each in run["cheaters"].values())
    faults["failed runs"] = sum("error" in run for run in accuracy + cheaters)
    for fault, count in faults.items():
        if count:
            print(f"swarm: {fault}: {count}", file=sys.stderr)
    return int(any(faults.values()) or not runs)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

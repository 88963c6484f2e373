"""The Markdown tables of gpu.py and gpu_everyday.py, printed row by row so that a run cut short still tells."""


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.4g} ms"


def race_cells(ours: float, theirs: float) -> list[str]:
    return [milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.3g} x"]


def verdict(speed_up: float, target: float) -> str:
    return f"{target:.3g} x {'met' if speed_up >= target else 'MISSED'}"

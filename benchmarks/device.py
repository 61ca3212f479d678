"""`explain` on a device: its rows a second, how busy it is, and its agreement with the CPU."""

import contextlib
import statistics
import subprocess
import time
from collections.abc import Iterator

import torch
from common import SST2_CLASSIFIER, column, parser_for, print_table

import textattack_relitc as relitc

WARM_UP = ["Lovely, cheerful and generous hosts.", "Das Essen war sehr gut."]
WATCH = ["nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits", "-lms=200"]


@contextlib.contextmanager
def utilisation(device: torch.device) -> Iterator[list[float]]:
    """The list has its samples, from 0 to 1, when the block ends."""
    samples: list[float] = []
    if device.type != "cuda":
        started = time.process_time(), time.perf_counter()
        yield samples
        share = (time.process_time() - started[0]) / (time.perf_counter() - started[1])
        samples.append(share / torch.get_num_threads())
        return
    watch = [*WATCH, f"--id={device.index or 0}"]
    with subprocess.Popen(watch, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            yield samples
        finally:
            watcher.terminate()
        samples += [float(line) / 100 for line in watcher.communicate()[0].split()]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--rows", type=int, default=500)
    parser.add_argument("--compared", type=int, default=50, help="the rows that the CPU runs too")
    args = parser.parse_args()
    texts = column(args.data / "yelp_sentence" / "test.csv", rows=args.rows)
    relitc.explain(SST2_CLASSIFIER, WARM_UP, device=args.device)
    with utilisation(torch.device(args.device)) as samples:
        started = time.perf_counter()
        records = relitc.explain(SST2_CLASSIFIER, texts, device=args.device)
        rate = len(texts) / (time.perf_counter() - started)
    on_cpu = relitc.explain(SST2_CLASSIFIER, texts[: args.compared], device="cpu")
    pairs = list(zip(records, on_cpu, strict=False))
    same = [sum(a[key] == b[key] for a, b in pairs) / len(pairs) for key in ("status", "edited")]
    header = ["Rows a second", "Utilisation", "Same status", "Same edit"]
    print_table(header, [[rate, statistics.mean(samples), *same]])


if __name__ == "__main__":
    main()

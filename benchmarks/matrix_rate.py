"""The share of the processor's 8-bit matrix rate that the default search reaches.

ONNX Runtime's profiler counts the products of a first run, and a second run is timed. The rate to
compare with is that of one large product. Run it with OMP_NUM_THREADS=1.
"""

import json
import math
import time
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import onnx
import onnxruntime
from common import SST2_CLASSIFIER, column, parser_for, print_table

import textattack_relitc as relitc

ROWS, INNER, COLUMNS = 512, 768, 3072
PRODUCT = f"""<ir_version: 9, opset_import: ["": 17]>
product (uint8[{ROWS}, {INNER}] x) => (int32[{ROWS}, {COLUMNS}] y) {{ y = MatMulInteger(x, w) }}"""


def best_rate() -> float:
    model, options = onnx.parser.parse_model(PRODUCT), onnxruntime.SessionOptions()
    weights = onnx.numpy_helper.from_array(np.ones((INNER, COLUMNS), np.int8), "w")
    model.graph.initializer.append(weights)
    options.intra_op_num_threads = 1
    session, seconds = onnxruntime.InferenceSession(model.SerializeToString(), options), []
    for _ in range(200):
        started = time.process_time()
        session.run(None, {"x": np.ones((ROWS, INNER), np.uint8)})
        seconds.append(time.process_time() - started)
    return ROWS * INNER * COLUMNS / float(np.median(seconds))


def multiplications(session: Any) -> int:
    path = Path(session.end_profiling())
    events = [event.get("args", {}) for event in json.loads(path.read_text())]
    path.unlink()
    return sum(
        math.prod(own["input_type_shape"][0]["uint8"]) * own["output_type_shape"][0]["float"][-1]
        for own in events
        if own.get("op_name") == "MatMulIntegerToFloat"
    )


def main() -> None:
    args, stock = parser_for(__doc__).parse_args(), onnxruntime.InferenceSession
    sessions: list[Any] = []
    texts = column(args.data / "yelp_sentence" / "test.csv", rows=20)
    args.work.mkdir(parents=True, exist_ok=True)

    def profiled(path: Path, options: Any, *rest: Any) -> Any:
        options.enable_profiling = True
        options.profile_file_prefix = str(args.work / f"profile-{len(sessions)}")
        sessions.append(stock(path, options, *rest))
        return sessions[-1]

    with mock.patch.object(onnxruntime, "InferenceSession", profiled):
        relitc.explain(SST2_CLASSIFIER, texts)
    count = sum(map(multiplications, sessions))
    attack = relitc.Relitc.build(SST2_CLASSIFIER)
    attack.attack("Lovely, cheerful and generous hosts.")
    started = time.process_time()
    for text in texts:
        attack.attack(text)
    rate, best = count / (time.process_time() - started), best_rate()
    header = ["Billion multiplications a row", "A second", "The best rate", "Share"]
    print_table(header, [[count / len(texts) / 1e9, rate / 1e9, best / 1e9, rate / best]])


if __name__ == "__main__":
    main()

"""Runs one of tomotopy's models in a process of its own, so that its memory can be measured.

Arguments: MODEL SWEEPS THREADS SEED PARAMS WORDS [LABELS]. PARAMS is JSON, and the files have a
line for each document. Prints the seconds a sweep, the final log joint, and the peak megabytes
beyond those of Python and its imports.
"""

import json
import resource
import sys
import time
from contextlib import ExitStack
from typing import Any

import tomotopy


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def make_model(name: str, params: dict[str, float], seed: int) -> Any:
    common = {"alpha": params["alpha"], "eta": params["beta"], "seed": seed}
    if name == "labelled-lda":
        return tomotopy.LLDAModel(**common)
    if name == "pachinko":
        return tomotopy.PAModel(k1=params["S"], k2=params["K"], subalpha=0.1, **common)
    return tomotopy.LDAModel(k=params["K"], **common)


def main() -> None:
    sweeps, threads, seed = map(int, sys.argv[2:5])
    imports = peak_megabytes()
    model = make_model(sys.argv[1], json.loads(sys.argv[5]), seed)
    model.optim_interval = 0  # Otherwise it fits the concentrations, and takes longer.
    with ExitStack() as stack:
        files = [stack.enter_context(open(path)) for path in sys.argv[6:]]
        for lines in zip(*files, strict=True):
            model.add_doc(*(line.split() for line in lines))
    model.train(0, workers=threads)  # Sets up, before the clock starts.
    start = time.perf_counter()
    model.train(sweeps, workers=threads)
    seconds = time.perf_counter() - start
    print(seconds / sweeps, model.ll_per_word * model.num_words, peak_megabytes() - imports)


if __name__ == "__main__":
    main()

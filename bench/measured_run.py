"""`python -m bench.measured_run COMMAND...` prints its seconds and its peak memory in KiB.

A child's peak begins as its parent's, so the benchmark starts commands through this small one.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)

"""Time `nerlab run`, and watch the memory of all its processes together.

This is a real run: it rewrites the notebook and its exports.
"""

import sys
from pathlib import Path

from measuring import watched


def main() -> int:
    status, seconds, megabytes = watched([Path(sys.executable).with_name("nerlab"), "run"])
    print(f"{seconds / 60:.1f} minutes; peak resident memory, summed: {megabytes / 1000:.2f} GB")
    return status


if __name__ == "__main__":
    sys.exit(main())

"""DuckDB landing a file as Parquet: `python -m bench.duckdb_peer QUERY INPUT OUTPUT THREADS`.

It prints the seconds and CPU-seconds of the query, so that starting Python is not held against it.
"""

import sys
import time

import duckdb

OPTIONS = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, PER_THREAD_OUTPUT true"


def main(query: str, source: str, output: str, threads: str) -> None:
    connection = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    start, cpu_start = time.perf_counter(), time.process_time()
    connection.execute(
        f"COPY ({query}) TO $output ({OPTIONS})", {"input": source, "output": output}
    )
    print(time.perf_counter() - start, time.process_time() - cpu_start)


if __name__ == "__main__":
    main(*sys.argv[1:])

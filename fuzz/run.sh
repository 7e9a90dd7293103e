#!/bin/sh
# run.sh FOLDER SECONDS TARGET: fuzzes one target. FOLDER has the program and the seeds, and gets
# the corpus, the log and the faults. Fails if there is a fault, found now or left from before.
# With "quick" for SECONDS, it tries a fixed number of inputs, from the seeds and a fixed seed.
set -eu
folder=$1 seconds=$2 target=$3
corpus=$folder/corpus/$target faults=$folder/faults/$target log=$folder/$target.log
mkdir -p "$corpus" "$faults"

# A process that stops at a fault cannot remove its files.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
# By default the sanitizer keeps a quarter of the allowed memory, and notes who allocated what.
ASAN_OPTIONS=quarantine_size_mb=32:malloc_context_size=0:${ASAN_OPTIONS:-}
export TMPDIR ASAN_OPTIONS UBSAN_OPTIONS=print_stacktrace=1 ONNXKIT_FUZZ_TARGET="$target"

if [ "$seconds" = quick ]; then
  # Operands of comparisons include addresses, which differ from run to run. The build that this
  # is meant for is not optimized, so only a hang is taken for slow.
  set -- -seed=1 -runs=1000 -use_cmp=0 -reload=0 -timeout=120 "$TMPDIR/corpus"
  mkdir "$TMPDIR/corpus"
else
  set -- -fork=1 -ignore_crashes=1 -ignore_ooms=1 -ignore_timeouts=1 \
    -max_total_time="$seconds" -timeout=10 "$corpus"
fi
status=0
"$folder/onnxkit_fuzz" -rss_limit_mb=1024 -max_len=4096 -dict="$folder/seeds/$target.dict" \
  -artifact_prefix="$faults/" "$@" "$folder/seeds/$target" >"$log" 2>&1 || status=$?

echo "$target: $(grep '^#[0-9]' "$log" | tail -n 1)"
[ "$status" = 0 ] || tail -n 60 "$log"
if find "$faults" -type f ! -name 'slow-unit-*' | grep .; then exit 1; fi
exit "$status"

/** The start of every script: shared functions, and a check that refuses a repository inside the Job's own pod. */
export const PRELUDE = String.raw`
set -u -o pipefail
export LC_ALL=C RESTIC_CACHE_DIR=$TMPDIR/cache
out=$TMPDIR/restic.out err=$TMPDIR/restic.err
report() { printf '%s=%s\n' "$1" "$2" >>"$SHARDKIT_REPORT"; }
fail() { report reason "$1"; report message "$2"; echo "$2" >&2; exit 1; }
# The last value of a field in restic's JSON.
field() { grep -o "\"$1\":\"*[^\",}]*" | tail -n 1 | sed 's/^[^:]*:"*//'; }

# Before 0.16 restic does not wait for a lock. "unlock" removes only those that were abandoned.
attempt() {
  tries=$SHARDKIT_LOCK_TRIES
  while :; do
    restic "$@" 2>&1 >"$out" | tee "$err" >&2
    code=$?
    tries=$((tries - 1))
    if [ $code = 0 ] || [ $tries -le 0 ] || ! grep -q 'already locked' "$err"; then return $code; fi
    restic unlock >&2
    sleep $((1 + RANDOM % 9))
  done
}

# Restic retries a wrong key or a missing bucket for a quarter of an hour. This allows five tries, or 90 seconds.
reach() {
  : >"$err"
  restic cat config --no-lock >"$out" 2>"$err" &
  pid=$! ticks=0
  while kill -0 $pid 2>/dev/null; do
    ticks=$((ticks + 1))
    [ $ticks -le 450 ] || echo 'the store did not answer within 90 seconds' >>"$err"
    if [ $ticks -gt 450 ] || [ "$(grep -c retrying "$err")" -ge 5 ] || is_missing; then kill -KILL $pid 2>/dev/null; fi
    sleep 0.2
  done
  cat "$err" >&2
  wait $pid
}

is_missing() {
  grep -q 'bucket does not exist' "$err" && return
  grep -q 'Is there a repository' "$err" && ! grep -qi 'access key' "$err" &&
    grep -qiE 'does not exist|no such file|not ?found|404' "$err"
}

is_damaged() {
  grep -qiE 'ciphertext verification|wrong hash|invalid (data|hash)|too short|not found in|contains errors' "$err" ||
    grep -qiE '<(data|index|snapshot)/.*(does not exist|doesn.t exist|no such file|not ?found)' "$err"
}

# The argument is the reason to give if restic's words name no other.
blame() {
  reason=$1
  is_damaged && reason=Damaged
  grep -q 'no matching ID found' "$err" && reason=NoSuchBackup
  is_missing && reason=NoRepository
  grep -q 'already locked' "$err" && reason=Locked
  grep -q 'wrong password' "$err" && reason=WrongPassword
  grep -qiE 'no space left|quota exceeded' "$err" && reason=DiskFull
  fail $reason "$(grep . "$err" | sed 's/^.*retrying after [^ ]* //' | uniq | tail -n 4 | cut -c 1-300 | tr '\n' ' ')"
}

# Restic checks each piece against its hash as it reads it. What the cache holds says nothing about the store.
read_back() {
  rm -rf "$RESTIC_CACHE_DIR"
  (out=/dev/null && attempt dump "$1" /)
}

# A snapshot cannot be changed without locking every other Job out, so what must be remembered is a snapshot of its own.
note() (
  out=$TMPDIR/note.out
  echo "$1" >"$TMPDIR/note"
  attempt backup --json --quiet --host shardkit-notes --tag "$1,server=$SHARDKIT_HOST" "$TMPDIR/note" && field snapshot_id <"$out"
)

# Up to about 1 GiB, reading all the data costs little.
is_small() { attempt list packs --no-lock && [ "$(wc -l <"$out")" -le 64 ]; }

refuse_local() { fail LocalRepository "RESTIC_REPOSITORY names a folder in the Job's own pod, which is deleted with it"; }
case ${'${RESTIC_REPOSITORY-}'} in
  '') fail NoRepository 'the Secret names no repository' ;;
  rclone::local* | rclone:[/.~]*) refuse_local ;;
  s3:* | b2:* | azure:* | gs:* | swift:* | rest:* | sftp:* | rclone:*:*) ;;
  *) refuse_local ;;
esac
`;

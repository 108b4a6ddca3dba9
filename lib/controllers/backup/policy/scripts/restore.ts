/** The folder on each volume that a restore fills before it removes anything. */
export const STAGE = '.shardkit-restore';

/** Arguments: the set's volumes. They are mounted only if they must be empty. */
export const VERIFY = String.raw`
if [ "$SHARDKIT_ONLY_IF_EMPTY" = true ]; then
  files=$(find . -regex "$SHARDKIT_KEPT" -prune -o ! -type d -print 2>&1 | head -n 1)
  [ -z "$files" ] || fail NotEmpty "the volume holds $files"
fi
reach || blame StoreUnreachable
attempt ls "$SHARDKIT_SNAPSHOT" / || blame ResticFailed
found=
for volume; do grep -qxF "/$volume" "$out" && found=yes && report volume "$volume"; done
[ -n "$found" ] || fail NoSuchVolume "the backup holds $(grep '^/' "$out" | head -n 5 | tr '\n' ' ')and none of the volumes $*"
read_back "$SHARDKIT_SNAPSHOT" || blame ResticFailed
`;

const STEPS = String.raw`
must() { "$@" 2>"$err" || blame WriteFailed; }
exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_kept() { [ -n "$(find "$1" -maxdepth 0 -regex "$SHARDKIT_KEPT")" ]; }
# Runs find on all of a volume but what a restore leaves in place.
in_world() {
  local top=./$1
  shift
  find "$top" -mindepth 1 \( -regex "$SHARDKIT_KEPT" -prune -o "$@" \)
}

# Without root, a folder must be writable to be emptied or moved.
unstage() {
  find "./$1/${STAGE}" -type d ! -perm -700 -exec chmod u+rwx {} \; 2>/dev/null
  rm -rf "./$1/${STAGE}"
}

# These three are in KiB.
needed_for() {
  restic ls --json --recursive "$SHARDKIT_SNAPSHOT" "/$1" 2>"$err" |
    awk 'match($0, /,"size":[0-9]+/) { sum += int((substr($0, RSTART + 8, RLENGTH - 8) + 4095) / 4096) * 4 }
      END { printf "%.0f", sum }'
}
free_on() { stat -f -c '%S %f %a' "./$1" | awk -v user="$(id -u)" '{ printf "%.0f", $1 * (user ? $3 : $2) / 1024 }'; }
used_on() {
  in_world "$1" -type f -print0 | xargs -0r stat -c '%i %b' | sort -u | awk '{ sum += $2 } END { printf "%.0f", sum / 2 }'
}

# Since 0.17.1 restic fails on an attribute that it may not set, such as the node's SELinux label.
fill() {
  local volume=$1
  set --
  if restic restore --help | grep -e --include-xattr >/dev/null; then
    set -- --include-xattr 'user.*' --include-xattr 'system.posix_acl_*'
    [ "$(id -u)" != 0 ] || set -- "$@" --include-xattr security.capability
  fi
  # Restored in place, the volume's own top folder would get its owner and times, which only root may set.
  attempt restore "$SHARDKIT_SNAPSHOT" --target "./$volume/${STAGE}" --include "/$volume" --verify "$@" || return
  [ -d "./$volume/${STAGE}/$volume" ] || fail NoSuchBackup "restic restored nothing of $volume"
}

empty() {
  in_world "$1" -type d ! -perm -700 -exec chmod u+rwx {} \; 2>/dev/null
  in_world "$1" ! -type d -print0 | xargs -0r rm -f 2>"$err" || blame WriteFailed
  find "./$1" -mindepth 1 -depth -type d ! -regex "$SHARDKIT_KEPT" -print0 | xargs -0r rmdir 2>/dev/null
  [ -z "$(in_world "$1" ! -type d -print)" ] || fail NotEmptied "some files of $1 could not be removed"
}

# Moves what one folder holds into another. All that is left in that one is excluded, or a folder on the way there.
merge() {
  local entry target was owner="$(stat -c %u:%g "$1")" mode="$(stat -c %a "$1")"
  must chmod u+rwx "$1"
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    exists "$entry" || continue
    target=$2/${'${entry##*/}'}
    if exists "$target"; then
      is_kept "$target" && continue
      if [ -d "$entry" ] && [ ! -L "$entry" ]; then
        merge "$entry" "$target"
      else
        must mv "$target" "$target.excluded-$(date +%s)"
        must mv "$entry" "$target"
      fi
    elif [ -d "$entry" ] && [ ! -L "$entry" ] && [ ! -w "$entry" ]; then
      was=$(stat -c %a "$entry")
      must chmod u+w "$entry"
      must mv "$entry" "$target"
      must chmod "$was" "$target"
    else
      must mv "$entry" "$target"
    fi
  done
  chown "$owner" "$2" 2>/dev/null
  chmod "$mode" "$2" 2>/dev/null
}
`;

/** Arguments: the volumes to replace. */
export const RESTORE = String.raw`${STEPS}
volumes=$* untouched=true tight=
trap 'for volume in $volumes; do unstage $volume; done; [ -z "$untouched" ] || report untouched true' EXIT
reach || blame StoreUnreachable
attempt ls "$SHARDKIT_SNAPSHOT" / || blame ResticFailed
for volume; do
  grep -qxF "/$volume" "$out" || fail NoSuchBackup "the repository no longer has $volume in snapshot $SHARDKIT_SNAPSHOT"
done

for volume; do
  unstage "$volume"
  needed=$(needed_for "$volume") || blame ResticFailed
  if [ "$needed" -le "$(free_on "$volume")" ]; then
    fill "$volume" && continue
    grep -qiE 'no space left|quota exceeded' "$err" || blame ResticFailed
    unstage "$volume"
  fi
  room=$(($(free_on "$volume") + $(used_on "$volume")))
  [ "$needed" -le $room ] || fail DiskFull "the backup needs $needed KiB on volume $volume, which has room for $room KiB"
  tight="$tight $volume "
done
# With no room for two copies, the replacement is read twice: once to verify it, and once to write it.
[ -z "$tight" ] || read_back "$SHARDKIT_SNAPSHOT" || blame ResticFailed
# So that it does not run again in another cluster.
[ -z "$SHARDKIT_RESTORE" ] || note "restored=$SHARDKIT_RESTORE" >/dev/null || blame ResticFailed

untouched=
for volume; do
  empty "$volume"
  case $tight in *" $volume "*) fill "$volume" || blame ResticFailed ;; esac
  merge "./$volume/${STAGE}/$volume" "./$volume"
  unstage "$volume"
  # The server starts next, and a node that lost power now would keep half of this.
  sync -f "./$volume" 2>/dev/null || sync
done
`;

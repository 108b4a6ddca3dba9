/**
 * Arguments: strings, of which a snapshot's JSON must contain one. The matches go to the log, since a termination
 * message holds only 4 KiB.
 */
export const LIST = String.raw`
reach || blame StoreUnreachable
attempt snapshots --json --no-lock || blame ResticFailed
printf '%s\n' "$@" >"$TMPDIR/wanted"
sed 's/{"time"/\n&/g' "$out" | grep -Ff "$TMPDIR/wanted" | sed 's/[],]*$//' >"$TMPDIR/listed"
cat "$TMPDIR/listed"
report listed "$(wc -l <"$TMPDIR/listed")"
`;

export const CHECK = String.raw`
data=--read-data
[ -z "$SHARDKIT_PART" ] || is_small || data=--read-data-subset=$SHARDKIT_PART
# Its lock would keep backups and restores out. Without it another cluster's prune can look like damage, once.
attempt check --no-lock $data || attempt check --no-lock $data || blame ResticFailed
`;

/** Arguments: the snapshots to remove. */
export const PRUNE = String.raw`
reach || blame StoreUnreachable
# If the store has lost or damaged an object, an expired snapshot may be the last one that is whole.
attempt check $(is_small && echo --read-data) || blame ResticFailed
attempt forget --prune -- "$@" || blame ResticFailed
`;

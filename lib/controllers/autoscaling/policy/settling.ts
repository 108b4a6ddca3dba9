/**
 * Remembers the largest size that a set wanted recently. The set shrinks no further, so a short lull removes nothing.
 */
export class Settling {
  /** Sizes in descending order, each with the time at which it was last wanted. */
  private peaks: { size: number; untilMs: number }[] = [];

  /** There is no history at first, so the current size counts as wanted until now. */
  constructor(private latest: number) {}

  /**
   * Records the size that is wanted from now on. Returns the lowest size allowed, and the time at which that next
   * falls.
   */
  floor(wanted: number, settleMs: number, nowMs: number): { size: number; fallsAtMs: number } {
    const { latest } = this;
    this.latest = wanted;
    this.peaks = [...this.peaks.filter(({ size }) => size > latest), { size: latest, untilMs: nowMs }];
    this.peaks = this.peaks.filter(({ size, untilMs }) => size > wanted && untilMs + settleMs > nowMs);
    const [highest] = this.peaks;
    return highest
      ? { size: highest.size, fallsAtMs: highest.untilMs + settleMs }
      : { size: wanted, fallsAtMs: Infinity };
  }
}

/** The most servers that a set has wanted lately. It shrinks no further than that, so a lull removes nothing. */
export class Settling {
  /** Sizes in falling order, each with the time at which it was last wanted. */
  private peaks: { size: number; untilMs: number }[] = [];

  /** Nothing is known of the past, so the present size counts as wanted until now. */
  constructor(private latest: number) {}

  /** Notes what is wanted from now on. Answers with the floor, and with when that will next fall. */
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
